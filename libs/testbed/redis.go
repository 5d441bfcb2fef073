package testbed

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os/exec"
)

// StartRedis starts a Redis that saves nothing, and so is empty after a restart.
func StartRedis(dir string) (*Server, error) {
	program, err := Find("redis-server")
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s, err := newServer(dir, "redis")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	if err := s.write("redis.conf", "bind 127.0.0.1\nport %d\nrequirepass %s\nsave \"\"\nappendonly no\n", port, password); err != nil {
		return nil, err
	}
	s.URL = fmt.Sprintf("redis://:%s@%s/0", password, loopback(port))
	s.command = func() *exec.Cmd { return s.prepare(program, "redis.conf") }
	s.ready = func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", loopback(port))
		if err != nil {
			return err
		}
		defer conn.Close()
		deadline, _ := ctx.Deadline()
		_ = conn.SetDeadline(deadline)
		fmt.Fprintf(conn, "AUTH %s\r\n", password)
		if answer, _ := bufio.NewReader(conn).ReadString('\n'); answer != "+OK\r\n" {
			return fmt.Errorf("it answered %q", answer)
		}
		return nil
	}
	return s.started()
}
