package board

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// patience covers a whole command: the wait for a connection, the dial and every try.
const patience = time.Second

// go-redis has one logger for the process, and what it logs is also returned.
var silence = sync.OnceFunc(logging.Disable)

func newClient(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	// The parser's errors quote the URL. After a bare #, the start of a password would pass for the port.
	if err != nil || strings.Contains(url, "#") {
		return nil, errors.New("the URL of Redis is not like redis://:PASSWORD@HOST:6379/0 (rediss:// for TLS), with the password percent-encoded")
	}
	silence()
	options.ContextTimeoutEnabled = true
	options.DialTimeout = patience
	options.MaxRetries, options.MinRetryBackoff, options.MaxRetryBackoff = 2, time.Millisecond, 10*time.Millisecond
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	dial := redis.NewDialer(options)
	options.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			near, far := net.Pipe()
			far.Close()
			return undialled{near, err}, nil
		}
		return conn, nil
	}
	client := redis.NewClient(options)
	client.AddHook(impatient{})
	return client, nil
}

// undialled reports a failed dial on first use. If the pool saw enough dials fail it would stop trying,
// and go on failing calls for up to a second after Redis is back.
type undialled struct {
	net.Conn
	err error
}

func (u undialled) Read([]byte) (int, error)       { return 0, u.err }
func (u undialled) Write([]byte) (int, error)      { return 0, u.err }
func (undialled) SetDeadline(time.Time) error      { return nil }
func (undialled) SetReadDeadline(time.Time) error  { return nil }
func (undialled) SetWriteDeadline(time.Time) error { return nil }

// impatient gives each command its deadline.
type impatient struct{}

func (impatient) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return next(ctx, cmd)
	}
}

func (impatient) DialHook(next redis.DialHook) redis.DialHook { return next }

func (impatient) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
