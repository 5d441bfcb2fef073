package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// StartPostgres starts PostgreSQL, with room for 200 connections. The URL's user may create databases.
// It does not fsync: a commit survives Kill, but costs less than it would in production.
func StartPostgres(dir string) (*Server, error) {
	initdb, err := Find("initdb")
	if err != nil {
		return nil, err
	}
	// The server must be of the same version.
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s, err := newServer(dir, "postgres")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	if err := s.write("password", "%s", password); err != nil {
		return nil, err
	}
	home, prepare, err := unprivileged(s)
	if err != nil {
		return nil, fmt.Errorf("run PostgreSQL as another user than root: %w", err)
	}
	data := filepath.Join(home, "data")
	if out, err := prepare(initdb, "-D", data, "-U", "qamesh", "--pwfile", filepath.Join(home, "password"),
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, out)
	}

	s.URL = fmt.Sprintf("postgres://qamesh:%s@%s/postgres?sslmode=disable", password, loopback(port))
	s.quit = syscall.SIGINT // SIGTERM would wait for the clients.
	s.command = func() *exec.Cmd {
		return prepare(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(port),
			"--unix_socket_directories=", "--max_connections=210", "--fsync=off",
			"--dynamic_shared_memory_type=mmap") // Otherwise Kill leaves files in /dev/shm.
	}
	s.ready = func(ctx context.Context) error {
		conn, err := pgconn.Connect(ctx, s.URL)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	}
	return s.started()
}

// unprivileged gives the server's folder to the user nobody if this is root, whom PostgreSQL refuses.
// It returns the folder's path as the commands see it.
func unprivileged(s *Server) (home string, prepare func(string, ...string) *exec.Cmd, err error) {
	if os.Geteuid() != 0 {
		return s.dir, s.prepare, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return "", nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	if err := errors.Join(os.Chown(s.dir, uid, gid), os.Chown(filepath.Join(s.dir, "password"), uid, gid)); err != nil {
		return "", nil, err
	}
	// The folders above may be closed to that user, as a test's are, so the commands inherit this one open.
	folder, err := os.Open(s.dir)
	if err != nil {
		return "", nil, err
	}
	if home = s.dir; runtime.GOOS == "linux" {
		home = "/proc/self/fd/3"
	}
	return home, func(program string, args ...string) *exec.Cmd {
		cmd := s.prepare(program, args...)
		cmd.Dir, cmd.ExtraFiles = "/", []*os.File{folder}
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		return cmd
	}, nil
}
