package notify

import (
	"context"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func (s *Service) GetWebhook(ctx context.Context, req *gatewayv1.GetWebhookRequest) (*gatewayv1.GetWebhookResponse, error) {
	d, err := s.webhooks.Get(ctx, req)
	return &gatewayv1.GetWebhookResponse{Webhook: d}, err
}

func (s *Service) ListWebhooks(ctx context.Context, req *gatewayv1.ListWebhooksRequest) (*gatewayv1.ListWebhooksResponse, error) {
	all, next, err := s.webhooks.List(ctx, req)
	return &gatewayv1.ListWebhooksResponse{Webhooks: all, NextPageToken: next}, err
}

func (s *Service) UpdateWebhook(ctx context.Context, req *gatewayv1.UpdateWebhookRequest) (*gatewayv1.UpdateWebhookResponse, error) {
	d, err := s.webhooks.Update(ctx, req.GetWebhook(), req.GetUpdateMask())
	return &gatewayv1.UpdateWebhookResponse{Webhook: d}, err
}

func (s *Service) DeleteWebhook(ctx context.Context, req *gatewayv1.DeleteWebhookRequest) (*gatewayv1.DeleteWebhookResponse, error) {
	return &gatewayv1.DeleteWebhookResponse{}, s.webhooks.Delete(ctx, req)
}
