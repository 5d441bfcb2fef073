package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/report"
)

const upload = gatewayv1.FileKind_FILE_KIND_UPLOAD

type pushFlags struct {
	runFlags
	force, prune bool
	uploads      []string
}

func newPushCommand() *cobra.Command {
	var f pushFlags
	cmd := &cobra.Command{
		Use: "push PATH...", Short: "Store flow files in a server's workspace", Args: needsPaths,
		Long: "Store flow files in the workspace of QAMESH_API_KEY, with the groups, tables, uploads and glossary that they use.\n" +
			"Paths are kept from the current folder. Nothing is stored if that would undo a change on the server.",
		Example: "  qamesh push flows/ --server http://localhost:8080",
		RunE: func(cmd *cobra.Command, paths []string) error {
			f.project = projectOf(cmd)
			files, err := f.gather(cmd, paths)
			if err != nil {
				return err
			}
			return f.withMirror(cmd, func(m *mirror) error { return f.push(cmd.Context(), m, files, paths) })
		},
	}
	f.declareServer(cmd.Flags())
	f.declareDataDir(cmd.Flags())
	f.declareEnvironments(cmd.Flags())
	cmd.Flags().BoolVar(&f.force, "force", false, "overwrite what has changed on the server")
	cmd.Flags().BoolVar(&f.prune, "prune", false, "remove the pushed files under each PATH that are no longer here")
	cmd.Flags().StringArrayVar(&f.uploads, "upload", nil, "also store `FILE`, for an upload step that names it by a variable; repeatable")
	return cmd
}

// inProject returns a file's path from the current folder.
func inProject(file string) (string, error) {
	here, err := os.Getwd()
	if filepath.IsAbs(file) && err == nil {
		file, err = filepath.Rel(here, file)
	}
	if err != nil || !filepath.IsLocal(file) {
		return "", fmt.Errorf("%s is outside the current folder\n  Try: push from a folder that holds it too", file)
	}
	return filepath.ToSlash(filepath.Clean(file)), nil
}

// gather returns the flow files, and all that they need but saved logins, which are as good as passwords.
func (f *pushFlags) gather(cmd *cobra.Command, paths []string) (files []*gatewayv1.File, err error) {
	glossary, err := f.glossary()
	if err != nil {
		return nil, err
	}
	suite, err := flowfile.Gather(paths, []string{f.dataDir}, glossary)
	for _, notice := range suite.Notices {
		fmt.Fprintln(cmd.ErrOrStderr(), "qamesh:", report.Harmless(notice))
	}
	if err != nil {
		return nil, err
	}
	for _, each := range suite.Flows {
		f.uploads = append(f.uploads, intake.Run{Spare: f.project.variables}.Prepare(each).Uploads()...)
	}
	byPath := map[string]*gatewayv1.File{}
	for _, kind := range []struct {
		gatewayv1.FileKind
		files []string
	}{{upload, f.uploads}, {gatewayv1.FileKind_FILE_KIND_DATA, suite.Tables}, {gatewayv1.FileKind_FILE_KIND_FLOWS, suite.Files}} {
		for _, file := range kind.files {
			path, err := inProject(file)
			if err != nil {
				return nil, err
			}
			byPath[path] = &gatewayv1.File{Path: path, Kind: kind.FileKind}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if byPath[path].Content, err = os.ReadFile(path); err != nil {
			return nil, document.FileError(path, err)
		}
		files = append(files, byPath[path])
	}
	if own, err := f.glossaryFile(); own != nil || err != nil {
		return append(files, &gatewayv1.File{Path: flowfile.SettingsFile, Kind: gatewayv1.FileKind_FILE_KIND_GLOSSARY, Content: own}), err
	}
	return files, nil
}

// glossaryFile is qamesh.yaml without the rest, which is this machine's own; nil if it has no glossary.
func (s *surroundings) glossaryFile() ([]byte, error) {
	if nodes := s.all("glossary"); nodes != nil {
		return yaml.Marshal(map[string]*document.Node{"glossary": nodes[0]})
	}
	return nil, nil
}

func (f *pushFlags) push(ctx context.Context, m *mirror, files []*gatewayv1.File, paths []string) error {
	req, there := &gatewayv1.PushFilesRequest{Force: f.force}, map[string]*gatewayv1.File{}
	for _, each := range m.listed {
		there[each.GetPath()], there[each.GetPushedPath()] = each, each
		if f.isGone(each, m.seen, paths) {
			req.Remove = append(req.Remove, &gatewayv1.File{Path: each.GetPath(), Kind: each.GetKind(), Digest: m.seen[each.GetPath()]})
		}
	}
	for _, each := range files {
		own, theirs := digestOf(each.GetContent()), there[each.GetPath()]
		switch each.Digest = m.seen[each.GetPath()]; {
		// The server must learn that its edit has arrived here, or that an upload is now more than that.
		case own == theirs.GetDigest() && (theirs.GetEdited() || theirs.GetKind() == upload && each.GetKind() != upload):
			req.Files = append(req.Files, each)
		case own == theirs.GetDigest():
			m.seen[each.GetPath()] = own
		case !f.force && own == cmp.Or(each.GetDigest(), theirs.GetPushedDigest()):
			m.say("kept", each.GetPath()+": it has been changed or removed on the server, and not here")
		default:
			req.Files = append(req.Files, each)
		}
	}
	if proto.Size(req) > remote.LargestTransfer {
		return fmt.Errorf("the files that have changed come to more than the %d MiB that a server takes\n  Try: push a few at a time", remote.LargestTransfer>>20)
	}
	counts, err := m.files.PushFiles(ctx, req)
	if status.Code(err) == codes.Aborted {
		return exit{1, errors.New(report.Harmless(status.Convert(err).Message()) + ", so nothing was pushed\n  Try: commit yours, qamesh pull --force, and merge; or qamesh push --force")}
	} else if err != nil {
		return err
	}
	for _, each := range req.GetFiles() {
		m.seen[each.GetPath()] = digestOf(each.GetContent())
		m.say("pushed", each.GetPath())
	}
	for _, each := range req.GetRemove() {
		delete(m.seen, each.GetPath())
		m.say("removed", each.GetPath())
	}
	fmt.Fprintf(m.out, "%d of %d files pushed: %d created, %d updated, %d deleted\n", len(req.GetFiles()), len(files), counts.GetCreated(), counts.GetUpdated(), counts.GetDeleted())
	return nil
}

// isGone is true for a file of the server's that was here, no longer is, and is to be removed. With no record, any that was pushed may have been here.
func (f *pushFlags) isGone(theirs *gatewayv1.File, seen map[string]string, paths []string) bool {
	wasHere := seen[theirs.GetPath()]+seen[theirs.GetPushedPath()] != ""
	mayHaveBeen := wasHere || len(seen) == 0 && (!theirs.GetEdited() || theirs.GetPushedPath() != "")
	if theirs.GetKind() == gatewayv1.FileKind_FILE_KIND_GLOSSARY {
		return f.all("glossary") == nil && (wasHere && exists(flowfile.SettingsFile) || f.prune && mayHaveBeen)
	}
	return f.prune && mayHaveBeen && !exists(theirs.GetPath()) && !exists(theirs.GetPushedPath()) && isUnder(theirs.GetPath(), paths)
}

func isUnder(file string, paths []string) bool {
	return slices.ContainsFunc(paths, func(given string) bool {
		path, err := inProject(given)
		return err == nil && (path == "." || strings.HasPrefix(file+"/", path+"/"))
	})
}
