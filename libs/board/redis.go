package board

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
)

const prefix = "qamesh:"

// The notes are one hash, so that Redis evicts all or none. Each value is the millisecond at which it
// lapses, by Redis's clock, then a space and the note.
var notesKey = []string{prefix + "notes"}

const luaNow = `
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
`

var (
	postScript = redis.NewScript(luaNow + `
local life = tonumber(ARGV[3])
redis.call("HSET", KEYS[1], ARGV[1], string.format("%.0f ", now + life) .. ARGV[2])
if redis.call("PTTL", KEYS[1]) < life then
	redis.call("PEXPIRE", KEYS[1], ARGV[3])
end
return 1`)

	notesScript = redis.NewScript(luaNow + `
local all, live = redis.call("HGETALL", KEYS[1]), {}
for i = 1, #all, 2 do
	local lapses, note = string.match(all[i + 1], "^(%d+) (.*)$")
	if lapses and tonumber(lapses) > now then
		live[#live + 1] = all[i]
		live[#live + 1] = note
	else
		redis.call("HDEL", KEYS[1], all[i])
	end
end
return live`)

	// The caller leaves its mark, so that it still wins if the answer is lost and the client asks again.
	firstScript = redis.NewScript(`
redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2])
return redis.call("GET", KEYS[1]) == ARGV[1] and 1 or 0`)
)

type shared struct {
	client  *redis.Client
	limiter *redis_rate.Limiter
}

// OpenRedis returns the board at a redis:// or rediss:// URL, which need not be up yet.
// A call fails within a second while Redis is away, and works as soon as it is back.
func OpenRedis(url string) (Board, error) {
	client, err := newClient(url)
	if err != nil {
		return nil, err
	}
	return &shared{client: client, limiter: redis_rate.NewLimiter(prefixed{client})}, nil
}

func (s *shared) Post(ctx context.Context, id string, note []byte, life time.Duration) error {
	if err := checkLife(life); err != nil {
		return err
	}
	return s.named(postScript.Run(ctx, s.client, notesKey, id, note, life.Milliseconds()).Err())
}

func (s *shared) Withdraw(ctx context.Context, id string) error {
	return s.named(s.client.HDel(ctx, notesKey[0], id).Err())
}

func (s *shared) Notes(ctx context.Context) (map[string][]byte, error) {
	pairs, err := notesScript.Run(ctx, s.client, notesKey).StringSlice()
	if err != nil {
		return nil, s.named(err)
	}
	notes := make(map[string][]byte, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		notes[pairs[i]] = []byte(pairs[i+1])
	}
	return notes, nil
}

func (s *shared) Allow(ctx context.Context, key string, rate Rate) (time.Duration, error) {
	if err := rate.check(); err != nil {
		return 0, err
	}
	result, err := s.limiter.Allow(ctx, key, redis_rate.Limit{Burst: rate.Burst, Rate: 1, Period: rate.Every})
	if err != nil || result.Allowed > 0 {
		return 0, s.named(err)
	}
	return max(result.RetryAfter, 1), nil
}

func (s *shared) Get(ctx context.Context, key string) ([]byte, bool, error) {
	value, err := s.client.Get(ctx, prefix+"cache:"+key).Result()
	switch {
	case errors.Is(err, redis.Nil):
		return nil, false, nil
	case err != nil:
		return nil, false, s.named(err)
	}
	return []byte(value), true, nil
}

func (s *shared) Put(ctx context.Context, key string, value []byte, life time.Duration) error {
	if err := checkLife(life); err != nil {
		return err
	}
	return s.named(s.client.Set(ctx, prefix+"cache:"+key, value, life).Err())
}

func (s *shared) First(ctx context.Context, key string, life time.Duration) (bool, error) {
	if err := checkLife(life); err != nil {
		return false, err
	}
	first, err := firstScript.Run(ctx, s.client, []string{prefix + "first:" + key}, rand.Text(), life.Milliseconds()).Bool()
	return first, s.named(err)
}

func (s *shared) Ping(ctx context.Context) error { return s.named(s.client.Ping(ctx).Err()) }

func (s *shared) Close() error { return s.client.Close() }

func (s *shared) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ask Redis at %s: %w", s.client.Options().Addr, err)
}

// prefixed puts our prefix before the one that redis_rate gives its keys.
type prefixed struct{ *redis.Client }

func (p prefixed) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return p.Client.Eval(ctx, script, []string{prefix + keys[0]}, args...)
}

func (p prefixed) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	return p.Client.EvalSha(ctx, sha, []string{prefix + keys[0]}, args...)
}
