package rpc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/keepalive"
)

// TCPConfig says where a process's services listen.
type TCPConfig struct {
	// Address is that of the first to listen. The others get free ports on its interface.
	Address string
	// Advertise is the name or IP by which others reach them; empty to work it out.
	Advertise string
	Security
	Tracing trace.TracerProvider
}

// TCP is the network between processes.
type TCP struct {
	cfg     TCPConfig
	dialing []grpc.DialOption
	serving []grpc.ServerOption

	mu    sync.Mutex
	next  string
	conns map[string]*conn
}

type conn struct {
	*grpc.ClientConn
	used time.Time
}

// A session is on one host, so a call to that outwaits a short break in the network. Each may be repeated.
const retries = `{"methodConfig": [{"name": [{"service": "qamesh.browserhost.v1.BrowserHostService"}], "retryPolicy":
	{"maxAttempts": 5, "initialBackoff": "0.1s", "maxBackoff": "2s", "backoffMultiplier": 3, "retryableStatusCodes": ["UNAVAILABLE"]}}]}`

// NewTCP refuses an address that other machines can reach, unless there is security.
func NewTCP(cfg TCPConfig) (*TCP, error) {
	if err := cfg.allows(cfg.Address); err != nil {
		return nil, err
	}
	dialing, serving, err := cfg.options()
	return &TCP{
		cfg: cfg, next: cfg.Address, conns: map[string]*conn{},
		serving: append(serving, grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second})),
		dialing: append(append(dialOptions(cfg.Tracing), dialing...), grpc.WithNoProxy(), grpc.WithDefaultServiceConfig(retries), grpc.WithIdleTimeout(time.Minute),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
			grpc.WithConnectParams(grpc.ConnectParams{MinConnectTimeout: 5 * time.Second, Backoff: backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.2, MaxDelay: time.Second}})),
	}, err
}

// Listen opens a port.
func (t *TCP) Listen(string) (Port, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", t.next)
	if err != nil {
		return Port{}, err
	}
	at, _ := listener.Addr().(*net.TCPAddr)
	t.next = net.JoinHostPort(at.IP.String(), "0")
	host := t.cfg.Advertise
	if host == "" {
		if host, err = reachable(at.IP); err != nil {
			return Port{}, errors.Join(err, listener.Close())
		}
	}
	return Port{Listener: listener, Address: net.JoinHostPort(host, strconv.Itoa(at.Port)), Options: t.serving}, nil
}

// reachable is an address of this machine's for a listener on ip.
func reachable(ip net.IP) (string, error) {
	if !ip.IsUnspecified() {
		return ip.String(), nil
	}
	name, _ := os.Hostname() // The look-up fails without one.
	found, _ := net.DefaultResolver.LookupIP(context.Background(), "ip", name)
	for _, each := range found {
		if each.IsGlobalUnicast() {
			return each.String(), nil
		}
	}
	return "", errors.New("this machine's name does not give an address that others could reach\n  Try: --advertise HOST")
}

// Dial returns a connection that all callers share.
func (t *TCP) Dial(address string) (grpc.ClientConnInterface, error) {
	return peer{t, address}, t.cfg.allows(address)
}

// connect also closes the connections to replicas that nobody has called for long, as they come and go.
func (t *TCP) connect(address string) (*grpc.ClientConn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.conns[address] == nil {
		for other, c := range t.conns {
			if time.Since(c.used) > time.Minute && c.GetState() == connectivity.Idle {
				_ = c.Close() // It fails only the second time.
				delete(t.conns, other)
			}
		}
		made, err := grpc.NewClient("passthrough:///"+address, t.dialing...)
		if err != nil {
			return nil, fmt.Errorf("dial %s: %w", address, err)
		}
		t.conns[address] = &conn{ClientConn: made}
	}
	t.conns[address].used = time.Now()
	return t.conns[address].ClientConn, nil
}

type peer struct {
	network *TCP
	address string
}

func (p peer) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	c, err := p.network.connect(p.address)
	if err != nil {
		return err
	}
	return c.Invoke(ctx, method, args, reply, options...)
}

func (p peer) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	c, err := p.network.connect(p.address)
	if err != nil {
		return nil, err
	}
	return c.NewStream(ctx, desc, method, options...)
}

// Close closes every connection.
func (t *TCP) Close() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.conns {
		err = errors.Join(err, c.Close())
	}
	return err
}
