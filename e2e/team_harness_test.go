package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	_ "modernc.org/sqlite"

	"github.com/qamesh/qamesh/libs/testbed"
)

const (
	adminEmail    = "root@example.com"
	adminPassword = "a long first password"
)

// A team is one "qamesh serve", which keeps its data directory and its port when it is started again.
type team struct {
	t               testing.TB
	dir             string
	flags, env      []string
	url, nats, link string
	// database is empty for SQLite.
	database string
	cmd      *exec.Cmd
	log      *bytes.Buffer
}

func newTeam(t testing.TB, flags ...string) *team {
	s := &team{t: t, dir: t.TempDir(), flags: append([]string{"--rate-limit", "10000"}, flags...), env: []string{"QAMESH_ADMIN_EMAIL=" + adminEmail, "QAMESH_ADMIN_PASSWORD=" + adminPassword}}
	if strings.HasPrefix(t.Name(), "TestOnPostgreSQL/") {
		s.database = testbed.Postgres(t).URL
		s.env = append(s.env, "QAMESH_DATABASE_URL="+s.database)
	}
	t.Cleanup(s.stop)
	return s
}

// Between them, these use each of the gateway's tables.
func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	t.Run("FromFirstStartToEvidence", TestFromFirstStartToEvidence)
	t.Run("EveryRPCRefusesWhoMayNotCallIt", TestEveryRPCRefusesWhoMayNotCallIt)
	t.Run("MembersSessionsAndKeys", TestMembersSessionsAndKeys)
	t.Run("PlansQuarantineRerunsAndRetention", TestPlansQuarantineRerunsAndRetention)
}

// serve starts a server, and returns it with an admin's key.
func serve(t testing.TB, flags ...string) (*team, *caller) {
	s := newTeam(t, flags...).start()
	return s, s.signIn(adminEmail, adminPassword).key("admin")
}

func (s *team) command(more ...string) *exec.Cmd {
	_, at, _ := strings.Cut(s.url, "://")
	cmd := exec.Command(binary, append(append([]string{"serve", "--drain", "0s", "--listen", cmp.Or(at, "127.0.0.1:0")}, s.flags...), more...)...)
	cmd.Dir, cmd.Env = s.dir, append(cleanEnvironment(), s.env...)
	return cmd
}

func (s *team) start(more ...string) *team {
	s.cmd, s.log, s.link = s.command(more...), &bytes.Buffer{}, ""
	s.cmd.Stderr, s.cmd.WaitDelay = s.log, time.Second
	out, err := s.cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, s.cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		words := strings.Fields(lines.Text())
		switch last := words[len(words)-1]; {
		case words[0] == "NATS":
			s.nats = last
		case len(words) == 1:
			s.link = last
		case words[0] == "qamesh":
			s.url = last
			return s
		}
	}
	s.t.Fatalf("the server did not start: %v\n%s", s.cmd.Wait(), s.log)
	return nil
}

// stop also checks that the server had no trouble of its own.
func (s *team) stop() {
	if s.cmd != nil && s.cmd.ProcessState == nil {
		assert.NoError(s.t, s.cmd.Process.Signal(os.Interrupt))
		assert.NoError(s.t, s.cmd.Wait())
		assert.NotContains(s.t, s.log.String(), `"level":"ERROR"`)
	}
}

func (s *team) kill() {
	require.NoError(s.t, s.cmd.Process.Kill())
	require.Error(s.t, s.cmd.Wait())
}

func (s *team) data(parts ...string) string {
	return filepath.Join(append([]string{s.dir, ".qamesh-server"}, parts...)...)
}

func (s *team) sql(statements string) {
	db, err := sql.Open("sqlite", s.data("qamesh.db")+"?_pragma=busy_timeout(30000)")
	if s.database != "" {
		db, err = sql.Open("pgx", s.database)
	}
	require.NoError(s.t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	require.NoError(s.t, err)
}

// holding returns the files of a stopped server that have a text in them.
func (s *team) holding(text string) (files []string) {
	require.NoError(s.t, filepath.WalkDir(s.data(), func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); err == nil && !entry.IsDir() && bytes.Contains(content, []byte(text)) {
			files = append(files, strings.TrimPrefix(path, s.data()))
		}
		return err
	}))
	return files
}

// A caller makes REST calls, and keeps all that it is answered.
type caller struct {
	*team
	client *http.Client
	header http.Header
	token  string
	heard  *journal
}

func (s *team) stranger() *caller {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	return &caller{team: s, client: &http.Client{Jar: jar, Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: patience}}, header: http.Header{}, heard: &journal{}}
}

func (s *team) signIn(email, password string) *caller {
	c := s.stranger()
	c.header.Set("X-CSRF-Token", c.ok("POST /auth/sign-in", `{"email": %q, "password": %q}`, email, password).Get("csrf_token").Str)
	return c
}

// key makes one, and returns its holder.
func (c *caller) key(role string) *caller {
	token := c.ok("POST /api/api-keys", `{"name": %q, "role": %[1]q}`, role).Get("token").Str
	holder := c.stranger().with("Authorization", "Bearer "+token)
	holder.token = token
	return holder
}

func (c *caller) with(name, value string) *caller {
	other := *c
	other.header = c.header.Clone()
	other.header.Set(name, value)
	return &other
}

// do takes "METHOD /path", and then a body as a format and its arguments.
func (c *caller) do(line string, body ...any) (*http.Response, string) {
	c.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	text := ""
	if len(body) > 0 {
		text = fmt.Sprintf(body[0].(string), body[1:]...)
	}
	req, err := http.NewRequest(method, c.url+strings.TrimPrefix(path, c.url), strings.NewReader(text))
	require.NoError(c.t, err)
	req.Header = c.header.Clone()
	answer, err := c.client.Do(req)
	require.NoError(c.t, err)
	defer answer.Body.Close()
	got, err := io.ReadAll(answer.Body)
	require.NoError(c.t, err)
	c.heard.add(string(got))
	return answer, string(got)
}

func (c *caller) expect(code int, line string, body ...any) (http.Header, string) {
	c.t.Helper()
	answer, text := c.do(line, body...) //nolint:bodyclose // It has been.
	require.Equal(c.t, code, answer.StatusCode, "%s\n%s", line, text)
	return answer.Header, text
}

func (c *caller) ok(line string, body ...any) gjson.Result {
	c.t.Helper()
	_, text := c.expect(http.StatusOK, line, body...)
	return gjson.Parse(text)
}

func (c *caller) refused(code int, message, line string, body ...any) {
	c.t.Helper()
	_, text := c.expect(code, line, body...)
	assert.Contains(c.t, gjson.Get(text, "message").Str, message, line)
}

// add creates something, and returns its id.
func (c *caller) add(kind string, body ...any) string {
	c.t.Helper()
	return c.ok("POST /api/"+kind, body...).Get("id").Str
}

// change makes one from the current revision.
func (c *caller) change(path, fields string, args ...any) gjson.Result {
	c.t.Helper()
	return c.ok("PATCH /api/"+path, `{"revision": %d, %s}`, c.ok("GET /api/"+path).Get("revision").Int(), fmt.Sprintf(fields, args...))
}

func (c *caller) trust(urls ...string) {
	c.change("workspace", `"trusted_domains": ["%s"]`, strings.Join(urls, `", "`))
}

// ended waits for an execution, and checks its status.
func (c *caller) ended(id, want string) gjson.Result {
	c.t.Helper()
	e := c.ok("GET /api/executions/" + id + "/wait?timeout=80s")
	require.Equal(c.t, "STATUS_"+want, e.Get("status").Str, e.Raw)
	return e
}

func (c *caller) until(line, path string) gjson.Result {
	c.t.Helper()
	for giveUp, tick := time.Now().Add(patience), time.Tick(50*time.Millisecond); ; <-tick {
		got := c.ok(line)
		if found := got.Get(path); found.Exists() {
			return found
		}
		require.True(c.t, time.Now().Before(giveUp), "never happened: %s in %s", path, got.Raw)
	}
}

func (s *team) dial() *grpc.ClientConn {
	conn, err := grpc.NewClient(strings.TrimPrefix(s.url, "http://"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { assert.NoError(s.t, conn.Close()) })
	return conn
}

// overGRPC returns the context of a gRPC call with the caller's credentials.
func (c *caller) overGRPC() context.Context {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	c.t.Cleanup(cancel)
	for name := range c.header {
		ctx = metadata.AppendToOutgoingContext(ctx, name, c.header.Get(name))
	}
	req, err := http.NewRequest(http.MethodGet, c.url, nil)
	require.NoError(c.t, err)
	for _, cookie := range c.client.Jar.Cookies(req.URL) {
		ctx = metadata.AppendToOutgoingContext(ctx, "cookie", cookie.String())
	}
	return ctx
}

// cli runs a command in dir with the caller's key, checks its exit code, and returns all that it wrote.
func (c *caller) cli(dir string, code int, args ...string) string {
	c.t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = dir, append(cleanEnvironment(), "QAMESH_SERVER="+c.url, "QAMESH_API_KEY="+c.token)
	output, _ := cmd.CombinedOutput()
	require.Equal(c.t, code, cmd.ProcessState.ExitCode(), "%v\n%s", args, output)
	return string(output)
}

func texts(list gjson.Result) (all []string) {
	for _, each := range list.Array() {
		all = append(all, each.String())
	}
	return all
}

// A gate holds each request for /hold/NAME until it is let through.
type gate struct {
	arrived chan string
	through chan struct{}
}

func newGate() *gate { return &gate{make(chan string, 100), make(chan struct{})} }

func (g *gate) hold(_ http.ResponseWriter, r *http.Request) {
	g.arrived <- strings.TrimPrefix(r.URL.Path, "/hold/")
	select {
	case <-g.through:
	case <-r.Context().Done():
	}
}

// quick is the options of a run whose evidence is not looked at.
const quick = `"options": {"evidence": "none", "timeout": "60s"}`
