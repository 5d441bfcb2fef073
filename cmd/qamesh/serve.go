package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/services/mesh"
)

type serveFlags struct {
	runFlags
	team                      mesh.Team
	listen, public, cert, key string
}

func newServeCommand() *cobra.Command {
	f := &serveFlags{team: mesh.Team{Gateway: mesh.Gateway{Rate: 50, QueueLimit: 10_000}}}
	cmd := &cobra.Command{
		Use: "serve", Short: "Run tests for a team, with an API", Args: cobra.NoArgs, RunE: f.serve,
		Long: "Serve workspaces, test cases, plans and executions over gRPC, REST, WebSockets and NATS.\n\n" +
			"The first start prints a link for setting the administrator's password, unless QAMESH_ADMIN_EMAIL and QAMESH_ADMIN_PASSWORD are set.\n" +
			"Each flag can also be set as QAMESH_LISTEN and so on. qamesh.yaml is not read.",
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Changed {
					err = errors.Join(err, project{}.fill(flag, flag))
				}
			})
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "listen at `ADDR`; port 0 is any free one")
	flags.StringVar(&f.public, "public-url", "", "the `URL` that others reach it by, for links and SAML")
	flags.StringVar(&f.cert, "tls-cert", "", "serve TLS with the certificate in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.team.NATS, "nats-listen", "", "let other systems connect to NATS at `ADDR`")
	flags.StringVar(&f.team.MailListener, "smtp-listen", "", "catch mail for flows at `ADDR`; every workspace can read it")
	flags.StringVar(&f.team.SAMLMetadata, "saml-metadata", "", "sign in through the identity provider whose metadata is at `FILE|URL`")
	flags.StringVar(&f.team.Appoint, "admin-link", "", "make `EMAIL` an administrator, and print a link for setting their password")
	flags.BoolVar(&f.team.RotateKey, "rotate-key", false, "encrypt the stored secrets anew, under a new key")
	flags.Var(wholeNumber(&f.team.Rate, 1, 1_000_000), "rate-limit", "let each key or person make `N` calls a second")
	flags.Var(wholeNumber(&f.team.QueueLimit, 1, 1_000_000), "queue-limit", "let each workspace have `N` flows that have not ended")
	flags.DurationVar(&f.team.Drain, "drain", 20*time.Second, "on stopping, let running flows go on this `long`")
	flags.StringVar(&f.dataDir, "data-dir", ".qamesh-server", "keep records and evidence in `DIR`")
	f.workers, f.logLevel = runner.DefaultWorkers(), logLevels["error"]
	flags.Var(wholeNumber(&f.workers, 1, maxWorkers), "workers", "run up to `N` flows at once")
	flags.Var(oneOf(&f.logLevel, logLevels), "log-level", "log as JSON to standard error from this level: `error|warn|debug`")
	f.models.declare(flags)
	f.declareBrowser(flags)
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command, _ []string) (err error) {
	ctx, stderr, team := cmd.Context(), cmd.ErrOrStderr(), &f.team
	cfg := mesh.Config{Workers: f.workers, Team: team, Log: f.logger(stderr), Tracing: noop.NewTracerProvider()}
	team.Notices, team.Drain = cmd.OutOrStdout(), max(team.Drain, time.Millisecond)
	team.AdminEmail, team.AdminPassword, team.EncryptionKeys = os.Getenv("QAMESH_ADMIN_EMAIL"), takeSecret("QAMESH_ADMIN_PASSWORD"), takeSecret("QAMESH_ENCRYPTION_KEYS")
	if cfg.Models, team.Models, err = f.models.open(stderr, cfg.Log, false); err != nil {
		return err
	}
	if cfg.Tools, err = runner.FindTools(ctx, f.browserPath, false, stderr); err != nil {
		return err
	}
	data, err := datadir.OpenForServer(ctx, f.dataDir)
	if err != nil {
		return err
	}
	defer data.Close()
	if err := f.open(ctx); err != nil {
		return err
	}
	defer team.Listener.Close()
	m, err := mesh.Start(ctx, data, cfg)
	if err != nil {
		return err
	}
	if at := m.NATSURL(); at != "" {
		fmt.Fprintln(cmd.OutOrStdout(), "NATS is at", at)
	}
	fmt.Fprintln(cmd.OutOrStdout(), "qamesh is at", team.URL)
	select {
	case <-ctx.Done():
		fmt.Fprintln(stderr, "Stopping. Queued flows wait for the next start.")
	case <-m.Alive().Done():
		err = context.Cause(m.Alive())
	}
	if err = errors.Join(err, m.Stop()); err != nil {
		return exit{exitError, err}
	}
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
