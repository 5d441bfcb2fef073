package relay

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/guard"
)

type warden struct {
	guard.Policy
	refused func(*guard.Refusal)
}

// Guard holds the relay to a policy, and has it call refused for each request that it refuses. It comes before the first request.
func (r *Relay) Guard(policy guard.Policy, refused func(*guard.Refusal)) {
	r.warden.Store(&warden{policy, refused})
}

func (w *warden) report(trouble error) {
	if refusal, refused := errors.AsType[*guard.Refusal](trouble); refused {
		w.refused(refusal)
	}
}

// proxyTo returns nil if the way is direct. Otherwise the dialer will not see the origin, so it is judged here.
func (r *Relay) proxyTo(ctx context.Context, origin *url.URL, rule Rule) (via *url.URL, err error) {
	if via = rule.Proxy; via == nil {
		via, err = r.ambient(&http.Request{URL: origin})
	}
	if w := r.warden.Load(); w != nil && via != nil {
		err = w.CheckName(ctx, origin.Hostname(), address.Port(origin))
	}
	return via, err
}

// dialer is for the first hop to an origin, which is judged unless it is the operator's own proxy.
func (r *Relay) dialer(origin *url.URL, rule Rule) func(ctx context.Context, network, address string) (net.Conn, error) {
	operators, _ := r.ambient(&http.Request{URL: origin}) // proxyTo returns the error.
	if w := r.warden.Load(); w != nil && (rule.Proxy != nil || operators == nil) {
		return w.DialContext
	}
	return new(net.Dialer).DialContext
}
