package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/examples"
	"github.com/qamesh/qamesh/examples/shop"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/report"
)

type demoFlags struct {
	runFlags
	shop           shop.Options
	serve, confirm bool
	listen         string
}

func newDemoCommand() *cobra.Command {
	var flags demoFlags
	long := "Start the bundled shop and run the example flows against it.\n\nThe bugs that --bug can plant:"
	for _, bug := range shop.Bugs() {
		long += fmt.Sprintf("\n  %-12s %s", bug.Name, bug.Effect)
	}
	cmd := &cobra.Command{Use: "demo", Short: "Run example flows against a bundled shop", Long: long, Args: cobra.NoArgs, RunE: flags.demo}
	flags.declareForDemo(cmd.Flags())
	// A project's settings pick its own flows and name its own files, not the demo's.
	for _, name := range []string{"grep", "tag", "skip-tag", "var", "secret", "json", "junit", "html", "lock", "save-flows", "baselines", "inbox", "mail-address", "debug", "pause-at"} {
		cmd.Flags().Lookup(name).Annotations = map[string][]string{notASetting: {}}
	}
	cmd.Flags().StringSliceVar(&flags.shop.Bugs, "bug", nil, "plant the bug of that `NAME`; repeatable")
	cmd.Flags().BoolVar(&flags.shop.Redesign, "redesign", false, "serve the shop with another design and markup")
	cmd.Flags().BoolVar(&flags.confirm, "confirm", false, "have sign-ups confirmed by mail, and run the flow that does so")
	cmd.Flags().Lookup("confirm").Annotations = map[string][]string{notASetting: {}}
	cmd.Flags().StringVar(&flags.shop.SMTP, "smtp", "", "as --confirm, sending the mail to `ADDR` and not to the inbox's own")
	cmd.Flags().BoolVar(&flags.shop.Staging, "staging", false, "put the shop behind basic auth; for --serve")
	cmd.Flags().BoolVar(&flags.serve, "serve", false, "only serve the shop, until Ctrl-C")
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:0", "serve the shop at `ADDR`; port 0 is any free one")
	return cmd
}

func (f *demoFlags) demo(cmd *cobra.Command, _ []string) error {
	if f.confirm && f.shop.SMTP == "" {
		at, err := inbox.Parse(cmp.Or(f.inbox, inbox.Default))
		if err != nil || at.Scheme != "smtp" {
			return errors.New("--confirm needs an smtp:// --inbox\n  Try: --smtp HOST:PORT, to say where the shop sends its mail")
		}
		f.shop.SMTP = at.Host
	}
	handler, err := shop.New(f.shop)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.listen)
	if err != nil {
		return fmt.Errorf("serve the shop: %w\n  Try: another address for --listen", err)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	f.baseURL = "http://" + listener.Addr().String()

	if f.serve {
		fmt.Fprintf(cmd.OutOrStdout(), "The shop is at %s\nIts account is %s, with the password %s\n", f.baseURL, shop.Email, shop.Password)
		select {
		case <-cmd.Context().Done():
			return nil
		case err := <-stopped:
			return exit{exitError, err}
		}
	}

	dir, err := os.MkdirTemp("", "qamesh-demo-")
	if err != nil {
		return exit{exitError, err}
	}
	err = os.CopyFS(dir, examples.Flows)
	folder := "flows"
	if f.shop.SMTP != "" {
		folder = "mail"
	}
	suite, loadErr := f.selectFlows(cmd, []string{filepath.Join(dir, folder)})
	if err := errors.Join(err, loadErr, os.RemoveAll(dir)); err != nil {
		return err
	}
	for _, each := range suite.Flows {
		each.File = path.Join("examples", folder, filepath.Base(each.GetFile()))
	}
	if f.html == "" {
		f.html = "qamesh-demo.html"
	}
	return f.run(cmd, suite, report.WriteText)
}
