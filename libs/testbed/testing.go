package testbed

import (
	"errors"
	"os"
	"testing"
)

// Program is Find for a test. A missing program skips the test, or fails it if the variable CI is set.
// The same goes for the servers below, which are stopped when the test ends.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := Find(name)
	check(t, err)
	return path
}

// Postgres is StartPostgres for a test.
func Postgres(t testing.TB) *Server {
	t.Helper()
	return during(t, StartPostgres)
}

// Redis is StartRedis for a test.
func Redis(t testing.TB) *Server {
	t.Helper()
	return during(t, StartRedis)
}

// S3 is StartS3 for a test.
func S3(t testing.TB) *Server {
	t.Helper()
	return during(t, StartS3)
}

// NATSCluster is StartNATS for a test.
func NATSCluster(t testing.TB, nodes int) *NATS {
	t.Helper()
	return during(t, func(dir string) (*NATS, error) { return StartNATS(dir, nodes) })
}

func during[S interface{ Stop() }](t testing.TB, start func(dir string) (S, error)) S {
	t.Helper()
	server, err := start(t.TempDir())
	check(t, err)
	t.Cleanup(server.Stop)
	return server
}

func check(t testing.TB, err error) {
	t.Helper()
	switch {
	case errors.Is(err, ErrMissing) && os.Getenv("CI") == "":
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
}
