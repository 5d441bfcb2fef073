package store

import (
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/qamesh/qamesh/libs/testbed"
)

// postgresServer starts the package's one server when a test first needs it.
var postgresServer func() (*testbed.Server, error)

func TestMain(m *testing.M) {
	stop := func() {}
	postgresServer = sync.OnceValues(func() (started *testbed.Server, err error) {
		dir, err := os.MkdirTemp("", "store")
		if err != nil {
			return nil, err
		}
		started, err = testbed.StartPostgres(dir)
		stop = func() {
			if started != nil {
				started.Stop()
			}
			_ = os.RemoveAll(dir)
		}
		return started, err
	})
	m.Run()
	stop()
}

// newDatabase returns the address of an empty one. Like most real ones, it does not sort text by its bytes.
func newDatabase(t *testing.T) *url.URL {
	testbed.Program(t, "initdb")
	address := must(url.Parse(must(postgresServer())(t).URL + "&connect_timeout=60"))(t)
	admin := must(NewPostgres(address.String()))(t)
	defer admin.Close()
	address.Path = "test" + strings.ToLower(rand.Text())
	must(admin.db.ExecContext(t.Context(), `CREATE DATABASE `+address.Path+` TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`))(t)
	return address
}

func postgresAt(t *testing.T, address *url.URL) opener {
	return func() (*Store, error) {
		s, err := NewPostgres(address.String())
		if err != nil {
			return nil, err
		} else if err := s.Migrate(t.Context()); err != nil {
			return nil, errors.Join(err, s.Close())
		}
		return s, nil
	}
}
