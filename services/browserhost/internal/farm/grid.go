package farm

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

// Grid waits in the queue of Selenium Grid 4 for Chrome or Edge.
func Grid(ctx context.Context, address string, edge bool, args []string) (Loan, error) {
	hub, err := url.Parse(address)
	if err != nil {
		return Loan{}, errors.New("the Grid's address is not one")
	}
	grid, loan := api{}, Loan{Headers: map[string]string{}}
	if password, _ := hub.User.Password(); hub.User != nil {
		grid.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(hub.User.Username()+":"+password))
		loan.Headers["Authorization"], hub.User = grid.authorization, nil
	}
	grid.base = hub.String()
	wanted := map[string]any{"browserName": "chrome", "unhandledPromptBehavior": "ignore", "goog:chromeOptions": map[string]any{"args": args}}
	if edge {
		wanted["browserName"], wanted["ms:edgeOptions"] = "MicrosoftEdge", wanted["goog:chromeOptions"]
		delete(wanted, "goog:chromeOptions")
	}
	var made struct {
		Value struct {
			SessionID    string
			Capabilities struct {
				CDP string `json:"se:cdp"`
			}
		}
	}
	if err := grid.create(ctx, "/session", map[string]any{"capabilities": map[string]any{"alwaysMatch": wanted}}, &made); err != nil || made.Value.SessionID == "" {
		return Loan{}, fmt.Errorf("the Grid at %s gave no browser: %w", hub.Host, cmp.Or(err, errors.New("its answer names no session")))
	}
	session := "/session/" + url.PathEscape(made.Value.SessionID)
	held, end := context.WithCancel(context.Background())
	go grid.keepAlive(held, session)
	loan.Return = func() error {
		end()
		return grid.release(http.MethodDelete, session)
	}
	line, err := url.Parse(made.Value.Capabilities.CDP)
	if err != nil || line.Host == "" {
		return Loan{}, errors.Join(errors.New("the Grid's node does not offer CDP, through which its browser is driven"), loan.Return())
	}
	// A node names itself as it sees itself.
	if line.Hostname() == "localhost" || line.Hostname() == "127.0.0.1" {
		line.Host = net.JoinHostPort(hub.Hostname(), cmp.Or(line.Port(), "80"))
	}
	if loan.Address = line.String(); line.Hostname() != hub.Hostname() {
		loan.Headers = nil
	}
	return loan, nil
}

// keepAlive is needed since a Grid ends a session that has had no WebDriver call for five minutes.
func (a api) keepAlive(ctx context.Context, session string) {
	for tick := time.Tick(patience); ; {
		select {
		case <-tick:
			_ = a.call(ctx, http.MethodGet, session+"/timeouts", nil, nil) // If it has gone, the flow finds out.
		case <-ctx.Done():
			return
		}
	}
}
