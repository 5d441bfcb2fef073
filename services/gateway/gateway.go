// Package gateway is a team's way in: the API over gRPC, REST, WebSockets and NATS, with its accounts,
// definitions, schedules and notifications. It decides what may run, and the coordinator runs it.
package gateway

import (
	"context"
	"crypto/tls"
	_ "embed"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/board"
	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/mcptools"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
	"github.com/qamesh/qamesh/services/gateway/internal/evidence"
	"github.com/qamesh/qamesh/services/gateway/internal/generators"
	"github.com/qamesh/qamesh/services/gateway/internal/notify"
	"github.com/qamesh/qamesh/services/gateway/internal/runs"
	"github.com/qamesh/qamesh/services/gateway/internal/web"
)

//go:embed openapi/api.swagger.json
var openAPI []byte

// Settings are what an operator chooses.
type Settings struct {
	Listener net.Listener
	// TLS may be nil.
	TLS *tls.Config
	// URL is what others reach it by: a scheme and a host.
	URL *url.URL
	// AdminEmail and AdminPassword are for the first start, and Appoint is an address to make an administrator. Each may be empty.
	AdminEmail, AdminPassword, Appoint string
	// SAMLMetadata is a file or a URL; empty for no SAML.
	SAMLMetadata string
	// Rate is how many calls a second each key or person may make, and QueueLimit how many unfinished flows a workspace may have.
	Rate, QueueLimit int
	// MailListener is where flows may listen for mail; empty for nowhere.
	MailListener string
	// Models is nil if the agents have none.
	Models *corev1.ModelOptions
	// Notices gets the links that only the operator may see.
	Notices io.Writer
	// MCP is for the tools at /mcp.
	MCP mcptools.Options
	// Local, if set, takes the place of Listener and URL.
	Local *Local
}

// Local makes a gateway one person's own: it has no port and no accounts, and trusts every address.
type Local struct {
	// Integrations holds them by name.
	Integrations map[string]*gatewayv1.Integration
	// Ready is given the way in.
	Ready func(grpc.ClientConnInterface)
}

// Config is what a gateway needs.
type Config struct {
	Settings
	Store *store.Store
	// Queue is that of the coordinator.
	Queue               string
	Vault               *vault.Vault
	Evidence, Baselines blob.Store
	// Hosts returns the browser hosts that are up.
	Hosts func() []*clusterv1.Replica
	// Status asks the edges what is running.
	Status  func(context.Context) *clusterv1.Status
	Bus     *bus.Bus
	Board   board.Board
	Tracing trace.TracerProvider
	// Door is nil unless other systems connect to the embedded NATS server.
	Door              *bus.Door
	Coordinator, Host grpc.ClientConnInterface
	// Agent returns the connection to a generator.
	Agent  func(name string) grpc.ClientConnInterface
	Sealer secret.Sealer
	Log    *slog.Logger
}

// New readies the accounts and returns the service.
func New(ctx context.Context, cfg Config) (service.Spec, error) {
	db, rate := cfg.Store.Records(), call.NewLimit(cfg.Board, float64(cfg.Rate), 4*cfg.Rate)
	coordinator, targets := coordinatorv1.NewCoordinatorServiceClient(cfg.Coordinator), targetsOf(cfg.Host, cfg.Hosts)
	if cfg.Local != nil {
		cfg.URL = &url.URL{Scheme: "file"}
	}
	linkKey, err := cfg.Vault.Own(ctx, "links", nil)
	if err != nil {
		return service.Spec{}, err
	}
	links, webhooks := web.Links{URL: cfg.URL, Key: linkKey, Evidence: cfg.Evidence}, notify.New(db, cfg.Vault, cfg.Log)
	people := &accounts.Service{DB: db, URL: cfg.URL.String(), Local: cfg.Local != nil, Revoked: func(string) error { return nil }}
	executions := runs.New(runs.Config{
		DB: db, Vault: cfg.Vault, Bus: cfg.Bus, Leases: cfg.Store, Tracer: cfg.Tracing.Tracer("qamesh/gateway"), Evidence: cfg.Evidence, Coordinator: coordinator, Targets: targets, Sealer: cfg.Sealer,
		Link: links.To, Digest: links.Digest, Notify: webhooks.Queue, Compact: cfg.Store.Compact,
		Queue: cfg.Queue, Local: cfg.Local != nil, Models: cfg.Models, MailListener: cfg.MailListener, QueueLimit: cfg.QueueLimit, Rate: rate, Log: cfg.Log,
		Audit: func(ctx context.Context, e *gatewayv1.Execution) {
			if err := people.Audit(ctx, call.Who(ctx), "CreateExecution", false, e); err != nil {
				cfg.Log.ErrorContext(ctx, "execution not audited", "execution", e.GetId(), "error", err)
			}
		},
	})
	people.Changed = executions.Tidy
	generation := &generators.Service{DB: db, Vault: cfg.Vault, Sealer: cfg.Sealer, Runs: executions, Agent: cfg.Agent, Models: cfg.Models}
	kept := evidence.New(executions, cfg.Baselines)
	links.Admits = func(r *http.Request, key string) bool {
		workspace, _, _ := strings.Cut(key, "/")
		r.Header.Set(accounts.WorkspaceHeader, workspace)
		_, err := people.Admit(r.Context(), accounts.CredentialsOf(r.Header), &gatewayv1.Access{Role: gatewayv1.Role_ROLE_VIEWER}, false)
		is, unknown := kept.IsResults(r.Context(), key)
		return err == nil && unknown == nil && is
	}
	server := &web.Server{URL: cfg.URL, TLS: cfg.TLS, Accounts: people, Links: links, OpenAPI: openAPI, Rate: rate, Board: cfg.Board, Log: cfg.Log, Register: func(s grpc.ServiceRegistrar) {
		gatewayv1.RegisterWorkspaceServiceServer(s, people)
		gatewayv1.RegisterTestServiceServer(s, catalog.NewTests(db, cfg.Models != nil))
		gatewayv1.RegisterPlanServiceServer(s, catalog.NewPlans(db, cfg.Vault, targets))
		gatewayv1.RegisterFileServiceServer(s, &catalog.Files{DB: db})
		gatewayv1.RegisterExecutionServiceServer(s, executions)
		gatewayv1.RegisterHealServiceServer(s, &runs.Heals{Runs: executions})
		gatewayv1.RegisterEvidenceServiceServer(s, kept)
		gatewayv1.RegisterInsightServiceServer(s, &runs.Insights{DB: db, Mesh: cfg.Status})
		gatewayv1.RegisterWebhookServiceServer(s, webhooks)
		gatewayv1.RegisterGenerationServiceServer(s, generation)
	}}
	server.MCP = func(self grpc.ClientConnInterface) http.Handler { return mcptools.Handler(ctx, self, cfg.MCP, cfg.Bus) }
	if cfg.Local != nil {
		generation.Given, server.Local = cfg.Local.Integrations, func(self grpc.ClientConnInterface) {
			executions.CatchUp(ctx)
			cfg.Local.Ready(self)
		}
	}
	if cfg.SAMLMetadata != "" {
		if server.SAML, err = web.NewSAML(ctx, cfg.URL, cfg.SAMLMetadata, cfg.Vault); err != nil {
			return service.Spec{}, err
		}
	}
	if cfg.Door != nil {
		people.Revoked = cfg.Door.Expel
		cfg.Door.Open(func(token string) (workspace, name string) {
			if key, workspace, err := people.Key(context.WithoutCancel(ctx), token); err == nil && key.GetRole() >= gatewayv1.Role_ROLE_EDITOR {
				return workspace, key.GetId()
			}
			return "", ""
		})
	}
	return service.Spec{Loop: func(ctx context.Context) error {
		loops, ctx := errgroup.WithContext(telemetry.Untraced(ctx))
		for _, loop := range append(executions.Loops(), webhooks.Deliver, func(ctx context.Context) error { return server.Serve(ctx, cfg.Listener) }) {
			loops.Go(func() error { return loop(ctx) })
		}
		return loops.Wait()
	}}, welcome(ctx, people, cfg.Settings)
}

func welcome(ctx context.Context, people *accounts.Service, s Settings) error {
	if _, err := accounts.Workspace(people.DB.Read(ctx), accounts.FirstWorkspace); err == nil && s.Local != nil {
		return nil // A new link would replace the one that a server has printed.
	}
	email, link, err := people.Begin(ctx, accounts.Admin{Email: s.AdminEmail, Password: s.AdminPassword})
	if err == nil && s.Appoint != "" {
		email = s.Appoint
		link, err = people.Appoint(ctx, email)
	}
	if err == nil && link != "" && s.Local == nil {
		fmt.Fprintf(s.Notices, "Set the password of the administrator, %s, at this link. It works once.\n  %s\n", email, link)
	}
	return err
}

// targetsOf asks the host until it has answered.
func targetsOf(host grpc.ClientConnInterface, all func() []*clusterv1.Replica) catalog.Targets {
	var known atomic.Pointer[browserhostv1.ListTargetsResponse]
	return func(ctx context.Context) (*browserhostv1.ListTargetsResponse, error) {
		if known.Load() == nil {
			answer, err := browserhostv1.NewBrowserHostServiceClient(host).ListTargets(ctx, &browserhostv1.ListTargetsRequest{})
			if known.Store(answer); err != nil && status.Code(err) != codes.Unavailable {
				return nil, err
			}
		}
		// Flows can wait for a host, and every host has the first browser.
		offered := slices.Concat(flow.Browsers[:1], known.Load().GetBrowsers(), known.Load().GetOthers())
		for _, each := range all() {
			offered = slices.Concat(offered, each.GetBrowsers(), each.GetOthers())
		}
		lacking := func(name string) bool { return !slices.Contains(offered, name) }
		return &browserhostv1.ListTargetsResponse{
			Browsers: slices.DeleteFunc(slices.Clone(flow.Browsers), lacking), Devices: known.Load().GetDevices(),
			Others: slices.DeleteFunc(slices.Clone(flow.Needs), func(name string) bool { return lacking(name) || slices.Contains(flow.Browsers, name) }),
		}, nil
	}
}
