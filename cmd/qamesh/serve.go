package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/services/mesh"
)

type serveFlags struct {
	runFlags
	edgeFlags
	team                      mesh.Team
	recycleAfter              int
	listen, public, cert, key string
}

func newServeCommand() *cobra.Command {
	f := &serveFlags{team: mesh.Team{Gateway: mesh.Gateway{Rate: 50, QueueLimit: 10_000}}, recycleAfter: mesh.DefaultRecycleAfter}
	cmd := &cobra.Command{
		Use: "serve [NAME...]", Short: "Run tests for a team, with an API", RunE: f.serve, PersistentPreRunE: fromVariables,
		Long: "Serve workspaces, test cases, plans and executions over gRPC, REST, WebSockets and NATS.\n" +
			"With names, run only those services, as a part of a cluster: " + strings.Join(mesh.Names(), ", ") + ".\n\n" +
			"The first start prints a link for setting the administrator's password, unless QAMESH_ADMIN_EMAIL and QAMESH_ADMIN_PASSWORD are set.\n" +
			"Each flag can also be set as QAMESH_LISTEN and so on. qamesh.yaml is not read.",
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "serve the API at `ADDR` or, with no gateway, gRPC; port 0 is any free one")
	flags.StringVar(&f.public, "public-url", "", "the `URL` that others reach it by, for links and SAML")
	flags.StringVar(&f.cert, "tls-cert", "", "serve TLS with the certificate in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.team.Door, "nats-listen", "", "let other systems connect to NATS at `ADDR`")
	flags.StringVar(&f.team.MailListener, "smtp-listen", "", "catch mail for flows at `ADDR`; every workspace can read it")
	flags.StringVar(&f.team.SAMLMetadata, "saml-metadata", "", "sign in through the identity provider whose metadata is at `FILE|URL`")
	flags.StringVar(&f.team.Appoint, "admin-link", "", "make `EMAIL` an administrator, and print a link for setting their password")
	flags.BoolVar(&f.team.RotateKey, "rotate-key", false, "encrypt the stored secrets anew, under a new key")
	flags.Var(wholeNumber(&f.team.Rate, 1, 1_000_000), "rate-limit", "let each key or person make `N` calls a second")
	flags.Var(wholeNumber(&f.team.QueueLimit, 1, 1_000_000), "queue-limit", "let each workspace have `N` flows that have not ended")
	flags.DurationVar(&f.team.Drain, "drain", 20*time.Second, "on stopping, let running flows go on this `long`")
	flags.StringVar(&f.dataDir, "data-dir", ".qamesh-server", "keep records and evidence in `DIR`")
	f.workers, f.logLevel = runner.DefaultWorkers(), logLevels["error"]
	flags.Var(wholeNumber(&f.workers, 1, 10_000), "workers", "run up to `N` flows at once; in a cluster, a service's slots")
	flags.Var(oneOf(&f.logLevel, logLevels), "log-level", "log as JSON to standard error from this level: `error|warn|info|debug`")
	flags.Var(wholeNumber(&f.recycleAfter, 1, 1_000_000), "recycle-after", "start a new browser after `N` flows")
	flags.StringVar(&f.ops, "ops-listen", "", "serve metrics, readiness and status at `ADDR`, with no password")
	f.declareEdges(flags)
	flags.Var(wholeNumber(&f.Replicas, 0, 5), "nats-replicas", "have `N` NATS servers hold each stream; 0 is three in a NATS cluster, and else one")
	flags.StringVar(&f.S3.URL, "s3-url", "", "keep evidence at `s3://BUCKET/PREFIX`")
	flags.StringVar(&f.S3.Endpoint, "s3-endpoint", "", "reach S3 at `URL`, and not at AWS")
	flags.StringVar(&f.S3.PublicURL, "s3-public-url", "", "the `URL` that others reach it by, for links")
	flags.StringVar(&f.team.RPC.Advertise, "advertise", "", "tell other services to call this one at `HOST`")
	flags.StringVar(&f.team.RPC.Cert, "rpc-cert", "", "use mutual TLS between services, with the certificate in `FILE`")
	flags.StringVar(&f.team.RPC.Key, "rpc-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.team.RPC.CA, "rpc-ca", "", "the `FILE` with the authority that signs those certificates")
	f.models.declare(flags)
	f.declareBrowser(flags)
	f.declareExtras(flags)
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command, names []string) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	cfg, err := f.configure(cmd, names)
	if err != nil {
		return err
	}
	tracing, flush, err := telemetry.Traces(ctx, strings.Join(append([]string{"qamesh"}, names...), "-"), cfg.Log)
	if cfg.Tracing = tracing; err != nil {
		return err
	}
	defer flush()
	data, err := f.openData(ctx)
	if err != nil {
		return err
	}
	defer data.Close()
	if err := f.openPorts(cmd, names); err != nil {
		return err
	}
	m, err := mesh.Start(ctx, data, cfg)
	if err != nil && ctx.Err() != nil {
		return nil // It was stopped while it waited for a server.
	} else if err != nil {
		return err
	}
	if at := m.NATSURL(); at != "" {
		fmt.Fprintln(out, "NATS is at", at)
	}
	for _, name := range names {
		if !mesh.Needs([]string{name}).API {
			fmt.Fprintln(out, name, "is at", m.Address(name))
		}
	}
	if f.team.URL != nil {
		fmt.Fprintln(out, "qamesh is at", f.team.URL)
	}
	select {
	case <-ctx.Done():
		if cfg.Log.Info("stopping"); !f.IsCluster() {
			fmt.Fprintln(cmd.ErrOrStderr(), "Stopping. Queued flows wait for the next start.")
		}
	case <-m.Alive().Done():
		err = context.Cause(m.Alive())
	}
	if err = errors.Join(err, m.Stop()); err != nil {
		return exit{exitError, err}
	}
	return nil
}

func (f *serveFlags) configure(cmd *cobra.Command, names []string) (cfg mesh.Config, err error) {
	stderr, team, need := cmd.ErrOrStderr(), &f.team, mesh.Needs(names)
	team.Notices, team.Drain = cmd.OutOrStdout(), max(team.Drain, time.Millisecond)
	team.AdminEmail, team.AdminPassword, team.EncryptionKeys = os.Getenv("QAMESH_ADMIN_EMAIL"), takeSecret("QAMESH_ADMIN_PASSWORD"), takeSecret("QAMESH_ENCRYPTION_KEYS")
	team.SealingKey, team.RPC.Token = takeSecret("QAMESH_SEALING_KEY"), takeSecret("QAMESH_RPC_TOKEN")
	f.tidy()
	var variables variableReader
	if need.API {
		team.MCP = variables.toolOptions()
	}
	if err := errors.Join(variables.err, f.checkServices(names)); err != nil {
		return cfg, err
	}
	if f.IsCluster() && !cmd.Flags().Changed("log-level") {
		f.logLevel = slog.LevelInfo
	}
	cfg = mesh.Config{Services: names, Workers: f.workers, RecycleAfter: f.recycleAfter, Team: team, Edges: f.Edges, Log: f.logger(stderr)}
	if cfg.Extras, _, err = f.readExtras(takeSecret); err != nil {
		return cfg, err
	} else if team.Models = f.models.named(); need.Models {
		cfg.Models, team.Models, err = f.models.open(stderr, cfg.Log, false)
	}
	if err == nil && need.Browser {
		cfg.Tools, err = runner.FindTools(cmd.Context(), f.browserPath, false, stderr)
	} else if cfg.Tools.Tesseract, _ = toolchain.FindTesseract(); !cmd.Flags().Changed("workers") { // A step that needs it says so.
		cfg.Workers = 0
	}
	return cfg, err
}

func (f *serveFlags) openData(ctx context.Context) (*datadir.Dir, error) {
	if f.IsCluster() {
		return datadir.OpenForReplica(ctx, f.dataDir)
	}
	return datadir.OpenForServer(ctx, f.dataDir, f.Database == "")
}

// openPorts leaves them for the mesh to close. Beside a gateway's API, other services get free ports on its interface.
func (f *serveFlags) openPorts(cmd *cobra.Command, names []string) (err error) {
	if need := mesh.Needs(names); need.API {
		err = f.open(cmd.Context())
		if host, _, _ := net.SplitHostPort(f.listen); len(names) != 1 { // It has been listened at.
			f.team.RPC.Address = net.JoinHostPort(host, "0")
		}
	} else if cmd.Flags().Changed("listen") {
		f.team.RPC.Address = f.listen
	}
	if err != nil || f.ops == "" {
		return err
	} else if f.team.Ops, err = new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.ops); err != nil {
		return fmt.Errorf("%w\n  Try: another address for --ops-listen", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Metrics are at http://%s/metrics\n", f.team.Ops.Addr())
	return nil
}

// takeSecret leaves no copy for the browsers to inherit.
func takeSecret(variable string) string {
	defer os.Unsetenv(variable)
	return strings.TrimRight(os.Getenv(variable), "\r\n")
}

// open starts to listen, and works out the server's address.
func (f *serveFlags) open(ctx context.Context) (err error) {
	own := &url.URL{Scheme: "http"}
	if f.cert+f.key != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		own.Scheme, f.team.TLS = "https", &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	if f.public != "" {
		origin, err := address.Origin(f.public)
		if err != nil || strings.Contains(origin, "*") {
			return errors.New("--public-url must be like https://qa.example.com, with no path")
		}
		own, _ = url.Parse(origin) // It has just been made.
	}
	if _, _, err := net.SplitHostPort(f.team.MailListener); err != nil && f.team.MailListener != "" {
		return fmt.Errorf("--smtp-listen: %w", err)
	}
	if f.team.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.listen); err != nil {
		return fmt.Errorf("%w\n  Try: another address for --listen", err)
	}
	at, _ := f.team.Listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		name, _ := os.Hostname() // Without one, it is localhost.
		own.Host = cmp.Or(own.Host, net.JoinHostPort(cmp.Or(name, "localhost"), fmt.Sprint(at.Port)))
	}
	own.Host, f.team.URL = cmp.Or(own.Host, at.String()), own
	return nil
}
