package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

type pullFlags struct {
	runFlags
	force bool
}

func newPullCommand() *cobra.Command {
	var f pullFlags
	cmd := &cobra.Command{
		Use: "pull [PATH...]", Short: "Write a workspace's tests as flow files",
		Long: "Write the files of the workspace of QAMESH_API_KEY, or those under each PATH, below the current folder.\n" +
			"One that nobody has edited on the server is just as it was pushed. One that has changed here is left alone.",
		Example: "  qamesh pull --server http://localhost:8080",
		RunE: func(cmd *cobra.Command, paths []string) error {
			f.project = projectOf(cmd)
			return f.withMirror(cmd, func(m *mirror) error { return f.pull(cmd.Context(), m, paths) })
		},
	}
	f.declareServer(cmd.Flags())
	f.declareDataDir(cmd.Flags())
	f.declareEnvironments(cmd.Flags())
	cmd.Flags().BoolVar(&f.force, "force", false, "overwrite what has changed here")
	return cmd
}

func (f *pullFlags) pull(ctx context.Context, m *mirror, paths []string) error {
	// No path from the server, and no link on the way, leads out of it.
	here, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer here.Close()
	var wanted []string
	chosen, conflicts := 0, 0
	for _, theirs := range m.listed {
		if len(paths) > 0 && !isUnder(theirs.GetPath(), paths) && !isUnder(theirs.GetPushedPath(), paths) {
			continue
		}
		chosen++
		switch problem, err := f.compare(here, m, theirs); {
		case err != nil:
			return err
		case problem == "":
			wanted = append(wanted, theirs.GetPath())
		case problem != upToDate:
			conflicts++
			m.say("conflict", theirs.GetPath()+": "+problem)
		}
	}
	if chosen == 0 && len(paths) > 0 {
		return errors.New("the workspace has no file under those paths\n  Try: qamesh pull, for all that it has")
	}
	for rest := wanted; len(rest) > 0; {
		got, err := m.files.PullFiles(ctx, &gatewayv1.PullFilesRequest{Paths: rest})
		if err != nil {
			return err
		}
		for _, each := range got.GetFiles() {
			if err := m.write(here, each); err != nil {
				return err
			}
		}
		rest = rest[len(got.GetFiles()):]
	}
	for _, file := range slices.Sorted(maps.Keys(m.seen)) {
		if exists(file) && !slices.ContainsFunc(m.listed, func(f *gatewayv1.File) bool { return f.GetPath() == file || f.GetPushedPath() == file }) {
			m.say("left", file+": it has been removed on the server")
		}
	}
	if fmt.Fprintf(m.out, "%d of %d files pulled\n", len(wanted), chosen); conflicts > 0 {
		return exit{1, errors.New("some files differ on both sides, and were left alone\n  Try: commit yours, qamesh pull --force, and merge")}
	}
	return nil
}

const upToDate = "up to date"

// compare returns "" if the server's file is to be written, and else why not.
func (f *pullFlags) compare(here *os.Root, m *mirror, theirs *gatewayv1.File) (string, error) {
	file := theirs.GetPath()
	if !exists(file) && exists(theirs.GetPushedPath()) {
		file = theirs.GetPushedPath()
	}
	content, err := here.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if file == flowfile.SettingsFile && err == nil {
		content, err = f.glossaryFile()
	}
	switch own := digestOf(content); {
	case err != nil:
		return "", err
	case own == theirs.GetDigest():
		m.seen[file] = own
		return upToDate, nil
	case !f.force && m.seen[file] == theirs.GetDigest():
		return upToDate, nil // It has changed only here.
	case file == flowfile.SettingsFile:
		return "its glossary differs; pull into an empty folder, and copy it from there", nil
	case f.force || own == m.seen[file] || own == theirs.GetPushedDigest():
		return "", nil
	}
	return "it differs here and on the server", nil
}

// write sets aside a file whose place this one takes under another name, so that its flows do not run twice.
func (m *mirror) write(here *os.Root, f *gatewayv1.File) error {
	if err := errors.Join(here.MkdirAll(path.Dir(f.GetPath()), 0o755), here.WriteFile(f.GetPath(), f.GetContent(), 0o644)); err != nil {
		return err
	}
	m.seen[f.GetPath()] = f.GetDigest()
	if old := f.GetPushedPath(); old != f.GetPath() && exists(old) {
		delete(m.seen, old)
		m.say("pulled", fmt.Sprintf("%s, in place of %s, which is now %[2]s.orig", f.GetPath(), old))
		return here.Rename(old, old+".orig")
	}
	m.say("pulled", f.GetPath())
	return nil
}
