package notify

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
)

const (
	patience = 10 * time.Second
	atOnce   = 20
)

// pauses holds the one after each try that fails, but the last.
var pauses = []time.Duration{2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour}

type delivery struct {
	*gatewayv1.Delivery
	position, due      int64
	webhook, workspace string
	payload            []byte
}

// Deliver sends the messages that are due until ctx ends.
func (s *Service) Deliver(ctx context.Context) error {
	for {
		due, err := records.Rows(s.db.Read(ctx), func(d *delivery) []any {
			return []any{records.Fill(&d.Delivery), &d.position, &d.due, &d.webhook, &d.workspace, &d.payload}
		}, `SELECT body, position, due_at, webhook_id, workspace, payload FROM deliveries WHERE due_at <= $1 ORDER BY due_at LIMIT $2`, time.Now().UnixMilli(), atOnce)
		s.warn(ctx, err)
		var sending sync.WaitGroup
		for _, d := range due {
			sending.Go(func() { s.warn(ctx, s.try(ctx, d)) })
		}
		if sending.Wait(); len(due) == atOnce {
			s.work.Ring()
		}
		select {
		case <-s.work:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Service) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.ErrorContext(ctx, "webhooks not served", "error", err)
	}
}

func (s *Service) try(ctx context.Context, d delivery) error {
	// It is this gateway's for longer than a try can take.
	var taken []int64
	if err := s.db.Write(ctx, func(tx records.Tx) (err error) {
		taken, err = records.Values[int64](tx, `UPDATE deliveries SET due_at = $3 WHERE position = $1 AND due_at = $2 RETURNING position`, d.position, d.due, time.Now().Add(2*patience).UnixMilli())
		return err
	}); err != nil || taken == nil {
		return err
	}
	err := s.send(ctx, d)
	if failed, is := errors.AsType[*url.Error](err); is {
		err = failed.Err // Without the address.
	}
	d.Tries, d.Delivered, d.Error, d.NextTime = d.GetTries()+1, err == nil, "", nil
	if err != nil {
		if d.Error = fmt.Sprintf("%.500v", err); int(d.GetTries()) <= len(pauses) {
			d.NextTime = timestamppb.New(time.Now().Add(pauses[d.GetTries()-1]))
		}
	}
	return s.db.Write(ctx, func(tx records.Tx) error {
		return tx.Exec(`UPDATE deliveries SET due_at = $2, body = $3 WHERE position = $1`,
			d.position, sql.NullInt64{Int64: d.GetNextTime().AsTime().UnixMilli(), Valid: d.GetNextTime() != nil}, d.Delivery)
	})
}

func (s *Service) send(ctx context.Context, d delivery) error {
	w, err := accounts.Workspace(s.db.Read(ctx), d.workspace)
	if err != nil {
		return err
	}
	kept, err := s.vault.Get(s.db.Read(ctx), d.webhook)
	if err != nil {
		return err
	}
	signer, err := standardwebhooks.NewWebhook(kept[keySecret])
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(d.GetId(), now, d.payload)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, kept[urlSecret], bytes.NewReader(d.payload))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(standardwebhooks.HeaderWebhookID, d.GetId())
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	client := guard.Policy{Trusted: w.GetTrustedDomains()}.Client()
	// To follow one would turn the POST into a GET, whose success would say nothing.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	answer, err := client.Do(req)
	if err != nil {
		return err
	}
	if answer.Body.Close(); answer.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d", answer.StatusCode)
	}
	return nil
}
