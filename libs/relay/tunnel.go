package relay

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// tlsHandshake is the first byte of a TLS connection.
const tlsHandshake = 0x16

// A destination is the origin that a tunnel leads to. It stands as the tunnel's local address,
// which is how the requests in it are known to be for that origin whatever their Host says.
type destination struct{ *url.URL }

func (destination) Network() string { return "tcp" }

type tunnelEnd struct {
	net.Conn
	buffered *bufio.Reader
	to       destination
}

func (t tunnelEnd) Read(p []byte) (int, error) { return t.buffered.Read(p) }
func (t tunnelEnd) LocalAddr() net.Addr        { return t.to }

// tunnel opens up the connection to an origin that a rule names. Any other passes through unread.
func (r *Relay) tunnel(w http.ResponseWriter, host string) {
	conn, stream, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	end := tunnelEnd{conn, stream.Reader, destination{&url.URL{Scheme: "https", Host: host}}}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // If the browser has gone, reading says so.
	defer context.AfterFunc(r.alive, func() { conn.Close() })()
	first, err := stream.Peek(1)
	if err == nil && first[0] != tlsHandshake {
		end.to.Scheme = "http"
	}
	if err != nil || !r.rules.name(end.to.URL) {
		r.splice(end, err)
		return
	}
	var opened net.Conn = end
	if end.to.Scheme == "https" {
		opened = tls.Server(end, r.identity.configFor(end.to.Hostname()))
	}
	select {
	case r.opened.conns <- opened:
	case <-r.alive.Done():
		conn.Close()
	}
}

func (r *Relay) splice(end tunnelEnd, gone error) {
	defer end.Close()
	if gone != nil {
		return
	}
	server, err := r.dial(end.to.URL)
	if r.note(end.to.URL, err); err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, end) // Either side may hang up.
	}()
	_, _ = io.Copy(end, server)
}

// dial goes through the environment's proxy, as the browser would have.
func (r *Relay) dial(origin *url.URL) (net.Conn, error) {
	via, err := r.proxyTo(r.alive, origin, Rule{})
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return r.dialer(origin, Rule{})(r.alive, "tcp", origin.Host)
	case via.Scheme != "http" && via.Scheme != "https":
		dialer, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.Dial("tcp", origin.Host)
	}
	conn, err := proxy.Direct.DialContext(r.alive, "tcp", hostPort(via))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	ask := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: origin.Host}, Host: origin.Host, Header: http.Header{}}
	if password, given := via.User.Password(); given {
		ask.Header.Set("Proxy-Authorization", basic(via.User.Username(), password))
	}
	_ = ask.Write(conn)                                          // If it was not sent, no answer comes.
	answer, err := http.ReadResponse(bufio.NewReader(conn), ask) //nolint:bodyclose // The body is the tunnel.
	if err == nil && answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %s", answer.Status)
	}
	if err != nil {
		conn.Close()
	}
	return conn, err
}

// A handover gives an HTTP server the tunnels that were opened up.
type handover struct {
	net.Listener
	conns chan net.Conn
	done  <-chan struct{}
}

func (h *handover) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.done:
		return nil, net.ErrClosed
	}
}
