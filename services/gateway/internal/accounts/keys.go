package accounts

import (
	"context"
	"crypto/rand"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Service) CreateAPIKey(ctx context.Context, req *gatewayv1.CreateAPIKeyRequest) (*gatewayv1.CreateAPIKeyResponse, error) {
	who, token := call.Who(ctx), "qamesh_"+rand.Text()+rand.Text()
	key := &gatewayv1.APIKey{Id: uuid.NewString(), Name: req.GetName(), Role: req.GetRole(), CreatedBy: who.Actor, CreateTime: timestamppb.Now()}
	return &gatewayv1.CreateAPIKeyResponse{ApiKey: key, Token: token}, s.DB.Write(ctx, func(tx records.Tx) error {
		return tx.Exec(`INSERT INTO api_keys (id, workspace, hash, body) VALUES ($1, $2, $3, $4)`, key.GetId(), who.In(), hash(token), key)
	})
}

func (s *Service) ListAPIKeys(ctx context.Context, req *gatewayv1.ListAPIKeysRequest) (*gatewayv1.ListAPIKeysResponse, error) {
	all, next, err := call.Bodies[*gatewayv1.APIKey](s.DB.Read(ctx), call.Oldest(`body FROM api_keys`).Where(`workspace = ?`, call.Who(ctx).In()), req)
	return &gatewayv1.ListAPIKeysResponse{ApiKeys: all, NextPageToken: next}, err
}

func (s *Service) RevokeAPIKey(ctx context.Context, req *gatewayv1.RevokeAPIKeyRequest) (*gatewayv1.RevokeAPIKeyResponse, error) {
	if err := s.DB.Write(ctx, func(tx records.Tx) error {
		_, err := records.Value[string](tx, `DELETE FROM api_keys WHERE id = $1 AND workspace = $2 RETURNING id`, req.GetId(), call.Who(ctx).In())
		return call.Found(err, "API key", req.GetId())
	}); err != nil {
		return nil, err
	}
	return &gatewayv1.RevokeAPIKeyResponse{}, s.Revoked(req.GetId())
}
