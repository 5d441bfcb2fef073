package portal

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func fileRoutes(r router) {
	r.get("files", listFiles)
	r.get("files/import", func(v *visit) (templ.Component, error) { return v.importPage(), v.need(editor) })
	r.post("files/import", importFiles)
	r.post("files/download", downloadFiles)
	r.post("files/delete", func(v *visit) (reply, error) {
		_, err := v.api.PushFiles(v.ctx, &gatewayv1.PushFilesRequest{Remove: []*gatewayv1.File{
			{Path: v.form.Get("path"), Kind: gatewayv1.FileKind(number(v.form.Get("kind"))), Digest: v.form.Get("digest")},
		}})
		return done("Deleted."), err
	})
}

func (v *visit) files() ([]*gatewayv1.File, error) {
	got, err := v.api.ListFiles(v.ctx, &gatewayv1.ListFilesRequest{})
	return got.GetFiles(), err
}

func listFiles(v *visit) (templ.Component, error) {
	all, err := v.files()
	h := head{title: "Files", links: v.offer(editor, kit.Link{Text: "Import", Href: v.at("files/import"), Icon: "plus"})}
	if len(all) > 0 {
		h.tools = kit.Act{Text: "Download all", To: v.at("files/download")}.Button()
	}
	list := &kit.List[*gatewayv1.File]{Query: v.query(), Noun: "files", Filters: []kit.Filter{choose("kind", "Any kind", "flows", "data", "upload", "glossary")}, Columns: []kit.Column[*gatewayv1.File]{
		{Title: "Path", Cell: func(f *gatewayv1.File) templ.Component { return kit.Named(f.GetPath(), "", "") }},
		kit.Minor("Kind", func(f *gatewayv1.File) string { return kit.Capital(kit.Word(f.GetKind())) }),
		{Title: "Actions", Class: "actions", Cell: func(f *gatewayv1.File) templ.Component {
			values := map[string]string{"path": f.GetPath(), "kind": fmt.Sprint(int(f.GetKind())), "digest": f.GetDigest()}
			offered := []kit.Act{{Text: "Download", To: v.at("files/download"), Class: "plain", Values: values}}
			if v.may(editor) {
				offered = append(offered, kit.Act{Text: "Delete", To: v.at("files/delete"), Class: "plain", Values: values, Question: "Delete " + f.GetPath() + ", with all that it holds?"})
			}
			return acts(offered...)
		}},
	}, Empty: kit.Empty("file", "No files yet", "Tests, step groups and data are also files, which you can download and keep with your code.", h.links...)}
	return v.page(h, list.Show()), cmp.Or(err, list.Sift(all, func(f *gatewayv1.File) (string, bool) { return f.GetPath(), list.Allows("kind", kit.Word(f.GetKind())) }))
}

// downloadFiles gives the file at path, or the one that holds what is filed under holds, or else all of them.
func downloadFiles(v *visit) (reply, error) {
	all, err := v.files()
	wanted, holds := v.form.Get("path"), v.form.Get("holds")
	var paths []string
	for _, f := range all {
		if wanted+holds == "" || f.GetPath() == wanted+holds || holds != "" && f.GetPath() == flowfile.Writable(holds) {
			paths = append(paths, f.GetPath())
		}
	}
	var files []*gatewayv1.Upload
	for err == nil && len(files) < len(paths) {
		var got *gatewayv1.PullFilesResponse
		got, err = v.api.PullFiles(v.ctx, &gatewayv1.PullFilesRequest{Paths: paths[len(files):]})
		for _, f := range got.GetFiles() {
			files = append(files, &gatewayv1.Upload{Name: f.GetPath(), Content: f.GetContent()})
		}
	}
	if err != nil || len(files) == 0 {
		return reply{}, cmp.Or(err, status.Error(codes.NotFound, "the file is no longer there"))
	} else if wanted+holds == "" {
		return zipped(v.workspace.GetId(), files)
	}
	files[0].Name = path.Base(files[0].GetName())
	return reply{download: files[0]}, nil
}

func kindOf(name string) gatewayv1.FileKind {
	switch {
	case name == flowfile.SettingsFile:
		return gatewayv1.FileKind_FILE_KIND_GLOSSARY
	case strings.EqualFold(path.Ext(name), ".csv"):
		return gatewayv1.FileKind_FILE_KIND_DATA
	}
	return gatewayv1.FileKind_FILE_KIND_FLOWS
}

func importFiles(v *visit) (reply, error) {
	var files []*gatewayv1.File
	for _, field := range []string{"files", "uploads"} {
		for _, given := range v.form.Files[field] {
			f := &gatewayv1.File{Path: strings.TrimLeft(path.Join(strings.TrimSpace(v.form.Get("folder")), given.GetName()), "/"), Kind: kindOf(given.GetName()), Content: given.GetContent()}
			if field == "uploads" {
				f.Kind = gatewayv1.FileKind_FILE_KIND_UPLOAD
			} else if f.GetKind() == gatewayv1.FileKind_FILE_KIND_GLOSSARY {
				f.Path = given.GetName()
			}
			files = append(files, f)
		}
	}
	if files == nil {
		return reply{}, call.Invalid("files", "choose at least one file")
	}
	got, err := v.push(files, "replace", v.form.Get("replace") != "")
	return reply{Location: v.at("files"), Notice: fmt.Sprintf("Imported %s: %d made, %d changed, %d removed.", scenario.Count(len(files), "file"), got.GetCreated(), got.GetUpdated(), got.GetDeleted())}, err
}

// push blames field if a file is there already, and is not to be replaced.
func (v *visit) push(files []*gatewayv1.File, field string, replace bool) (*gatewayv1.PushFilesResponse, error) {
	there, err := v.files()
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, f := range there {
		taken[f.GetPath()], taken[f.GetPushedPath()] = true, true
	}
	for _, f := range files {
		if taken[f.GetPath()] && !replace {
			return nil, call.Invalid(field, "there is already a file %s, so nothing was stored", f.GetPath())
		}
	}
	return v.api.PushFiles(v.ctx, &gatewayv1.PushFilesRequest{Files: files, Force: replace})
}
