package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Sandbox has a provider start a browser, and waits until that is assigned. key may be empty.
func Sandbox(ctx context.Context, address, key string) (Loan, error) {
	provider := api{base: address}
	if key != "" {
		provider.authorization = "Bearer " + key
	}
	var made struct {
		ID string `json:"container_id"`
	}
	if err := provider.create(ctx, "/api/browsers", map[string]any{"browser_type": "chrome", "enable_debug_port": true, "idle_timeout_minutes": 10}, &made); err != nil || made.ID == "" {
		return Loan{}, fmt.Errorf("the sandbox provider gave no browser: %w", cmp.Or(err, errors.New("its answer names no container")))
	}
	container := "/api/containers/" + url.PathEscape(made.ID)
	loan := Loan{Return: func() error { return provider.release(http.MethodPost, container+"/release") }}
	var err error
	if loan.Address, err = provider.awaitAssigned(ctx, container); err != nil {
		return Loan{}, errors.Join(fmt.Errorf("the sandbox %.100s gave no browser: %w", made.ID, err), loan.Return())
	}
	return loan, nil
}

func (a api) awaitAssigned(ctx context.Context, container string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		var status struct {
			State string
			CDP   string `json:"cdp_url"`
		}
		var refused refusal
		err := a.call(ctx, http.MethodGet, container+"/status", nil, &status)
		switch {
		case errors.As(err, &refused) && refused.status < http.StatusInternalServerError && refused.status != http.StatusTooManyRequests:
			return "", err
		case status.State == "failed", status.State == "assigned" && status.CDP == "":
			return "", fmt.Errorf("its state is %q, with no cdp_url", status.State)
		case status.State == "assigned":
			return status.CDP, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return "", cmp.Or(err, fmt.Errorf("its state was still %.40q", status.State))
		}
	}
}
