// Package notify keeps a workspace's webhooks, and sends to them. A message is stored with the
// change that it tells of, so it is sent at least once.
package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"log/slog"
	"net/url"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

// The names of a webhook's values in the vault.
const urlSecret, keySecret = "url", "key"

// Service is the WebhookService.
type Service struct {
	gatewayv1.UnimplementedWebhookServiceServer
	db       *records.DB
	vault    *vault.Vault
	log      *slog.Logger
	webhooks catalog.Shelf[*gatewayv1.Webhook]
	work     call.Bell
}

// New returns the service. It sends only while Deliver runs.
func New(db *records.DB, secrets *vault.Vault, log *slog.Logger) *Service {
	s := &Service{db: db, vault: secrets, log: log, work: call.NewBell()}
	s.webhooks = catalog.Shelf[*gatewayv1.Webhook]{DB: db, Check: s.check, Removing: func(tx records.Tx, w *gatewayv1.Webhook) error { return secrets.Drop(tx, w.GetId()) }}
	return s
}

// check moves the URL into the vault: Slack's, for one, is its own credential.
func (s *Service) check(tx records.Tx, w, old *gatewayv1.Webhook) error {
	to := strings.TrimSpace(w.GetUrl())
	w.Url, w.Secret, w.Host, w.Format = "", "", old.GetHost(), cmp.Or(w.GetFormat(), gatewayv1.WebhookFormat_WEBHOOK_FORMAT_JSON)
	if old == nil {
		key := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text() + rand.Text())[:48])
		if err := s.vault.Put(tx, w.GetId(), keySecret, []byte(key)); err != nil {
			return err
		}
	} else if to == "" {
		return nil
	}
	u, err := url.Parse(to)
	if err != nil || address.CheckBase(to) != nil {
		return call.Invalid("webhook.url", "it must be an http or https address, with no user name")
	}
	w.Host = u.Host
	return s.vault.Put(tx, w.GetId(), urlSecret, []byte(to))
}

func (s *Service) CreateWebhook(ctx context.Context, req *gatewayv1.CreateWebhookRequest) (*gatewayv1.CreateWebhookResponse, error) {
	w, err := s.webhooks.Create(ctx, req.GetWebhook(), req.GetRequestId())
	if err != nil {
		return nil, err
	}
	kept, err := s.vault.Get(s.db.Read(ctx), w.GetId())
	w.Secret = kept[keySecret]
	return &gatewayv1.CreateWebhookResponse{Webhook: w}, err
}

func (s *Service) ListDeliveries(ctx context.Context, req *gatewayv1.ListDeliveriesRequest) (*gatewayv1.ListDeliveriesResponse, error) {
	tx := s.db.Read(ctx)
	if _, err := catalog.Get[*gatewayv1.Webhook](tx, req.GetId()); err != nil {
		return nil, err
	}
	all, next, err := call.Bodies[*gatewayv1.Delivery](tx, call.Newest(`body FROM deliveries`).Where(`webhook_id = ?`, req.GetId()), req)
	return &gatewayv1.ListDeliveriesResponse{Deliveries: all, NextPageToken: next}, err
}
