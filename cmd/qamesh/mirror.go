package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/libs/datadir"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/report"
)

// A mirror is a workspace's files beside those of the current folder.
type mirror struct {
	*remote.Server
	files gatewayv1.FileServiceClient
	// listed holds the server's, without their content.
	listed []*gatewayv1.File
	// seen holds the digest that each file had when it was last pushed from here, or pulled to here. It tells which side has changed.
	seen     map[string]string
	seenFile string
	out      io.Writer
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// withMirror saves what has been seen, however work ends.
func (f *runFlags) withMirror(cmd *cobra.Command, work func(*mirror) error) error {
	if f.server == "" {
		return fmt.Errorf("no server was named\n  Try: %s --server http://localhost:8080", cmd.CommandPath())
	}
	server, err := remote.Dial(f.server, f.project.variables.Get(remote.KeyVariable))
	if err != nil {
		return err
	}
	defer server.Close()
	m := &mirror{Server: server, files: gatewayv1.NewFileServiceClient(server), seen: map[string]string{}, out: cmd.OutOrStdout()}
	if err := m.open(cmd.Context(), f.dataDir); err != nil {
		return server.Explain(err)
	}
	err = server.Explain(work(m))
	text, _ := json.Marshal(m.seen) // Any text can be.
	return errors.Join(err, maybe.WriteFile(m.seenFile, text, 0o644))
}

func (m *mirror) open(ctx context.Context, dataDir string) error {
	listed, err := m.files.ListFiles(ctx, &gatewayv1.ListFilesRequest{})
	if err != nil {
		return err
	}
	got, err := gatewayv1.NewWorkspaceServiceClient(m).GetWorkspace(ctx, &gatewayv1.GetWorkspaceRequest{})
	if err != nil {
		return err
	}
	// Another server at the same address has a workspace of another age.
	w := got.GetWorkspace()
	m.listed, m.seenFile = listed.GetFiles(), filepath.Join(dataDir, fmt.Sprintf("pushed-%.12s.json", digestOf(fmt.Append(nil, w.GetId(), w.GetCreateTime().AsTime().UnixNano()))))
	text, err := os.ReadFile(m.seenFile)
	if errors.Is(err, os.ErrNotExist) {
		return datadir.Make(dataDir)
	} else if err == nil {
		err = json.Unmarshal(text, &m.seen)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", m.seenFile, err)
	}
	return nil
}

func (m *mirror) say(what, path string) { fmt.Fprintf(m.out, "%-9s %s\n", what, report.Harmless(path)) }
