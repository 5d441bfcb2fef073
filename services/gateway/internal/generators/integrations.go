package generators

import (
	"cmp"
	"context"
	"database/sql"
	"regexp"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// The whole of an integration is one value in the vault.
const integrationValue = "integration"

func ownerOf(ctx context.Context, name string) string {
	return "integration/" + call.Who(ctx).In() + "/" + name
}

// integration is empty if it is not set up.
func (s *Service) integration(ctx context.Context, name string) (*gatewayv1.Integration, error) {
	if given := s.Given[name]; given != nil {
		return proto.CloneOf(given), nil
	}
	kept, err := s.Vault.Get(s.DB.Read(ctx), ownerOf(ctx, name))
	found := &gatewayv1.Integration{}
	return found, cmp.Or(err, proto.Unmarshal([]byte(kept[integrationValue]), found))
}

func (s *Service) account(ctx context.Context, name string) (*corev1.ServiceAccount, error) {
	found, err := s.integration(ctx, name)
	if err != nil {
		return nil, err
	}
	return generate.Account(s.Sealer, found.GetUrl(), found.GetUser(), found.GetToken())
}

func (s *Service) trackers(ctx context.Context) (*ticketv1.Accounts, error) {
	jira, err := s.account(ctx, "jira")
	linear, another := s.account(ctx, "linear")
	return &ticketv1.Accounts{Jira: jira, Linear: linear, Guard: s.guardOf(ctx)}, cmp.Or(err, another)
}

func (s *Service) ListIntegrations(ctx context.Context, _ *gatewayv1.ListIntegrationsRequest) (*gatewayv1.ListIntegrationsResponse, error) {
	answer := &gatewayv1.ListIntegrationsResponse{}
	for _, name := range []string{"figma", "jira", "linear"} {
		if found, err := s.integration(ctx, name); err != nil {
			return nil, err
		} else if found.Token = ""; found.GetName() != "" {
			answer.Integrations = append(answer.Integrations, found)
		}
	}
	return answer, nil
}

func (s *Service) SetIntegration(ctx context.Context, req *gatewayv1.SetIntegrationRequest) (*gatewayv1.SetIntegrationResponse, error) {
	given := req.GetIntegration()
	if err := address.CheckBase(given.GetUrl()); err != nil && (given.GetUrl() != "" || given.GetName() == "jira") {
		return nil, call.Invalid("integration.url", "%v", err)
	} else if strings.TrimSpace(given.GetToken()) == "" {
		return nil, call.Invalid("integration.token", "it is required, even to change the rest")
	}
	value, err := proto.Marshal(given)
	if err == nil {
		err = s.DB.Write(ctx, func(tx records.Tx) error {
			return s.Vault.Put(tx, ownerOf(ctx, given.GetName()), integrationValue, value)
		})
	}
	given.Token = ""
	return &gatewayv1.SetIntegrationResponse{Integration: given}, err
}

func (s *Service) DeleteIntegration(ctx context.Context, req *gatewayv1.DeleteIntegrationRequest) (*gatewayv1.DeleteIntegrationResponse, error) {
	if found, err := s.integration(ctx, req.GetName()); err != nil {
		return nil, err
	} else if found.GetName() == "" {
		return nil, call.Found(sql.ErrNoRows, "integration", req.GetName())
	}
	return &gatewayv1.DeleteIntegrationResponse{}, s.DB.Write(ctx, func(tx records.Tx) error { return s.Vault.Drop(tx, ownerOf(ctx, req.GetName())) })
}

var setVariables = regexp.MustCompile(`Try: set (JIRA_URL|LINEAR_API_KEY|FIGMA_TOKEN).*`)

// forAServer rewords an agent's advice, which is for the command line.
func (s *Service) forAServer(err error) error {
	if refusal := status.Convert(err); !s.Runs.Local && setVariables.MatchString(refusal.Message()) {
		return status.Error(refusal.Code(), setVariables.ReplaceAllString(refusal.Message(), "Try: have an admin set it up, in the portal's Settings under Integrations"))
	}
	return err
}
