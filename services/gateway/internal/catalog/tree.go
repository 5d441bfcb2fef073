package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
)

// A tree is a workspace's tests, as files. The definitions are the truth. A file is given back
// as it was pushed for as long as it says the same as they do, and is otherwise written anew.
type tree struct {
	// held holds each file's definitions in order, and byID all of them.
	held map[string][]Definition
	byID map[string]Definition
	// pushed lacks the content of uploads.
	pushed map[string]*gatewayv1.File
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func readTree(tx records.Tx) (*tree, error) {
	t := &tree{held: map[string][]Definition{}, byID: map[string]Definition{}, pushed: map[string]*gatewayv1.File{}}
	if err := cmp.Or(hold[*gatewayv1.StepGroup](tx, t), hold[*gatewayv1.TestCase](tx, t), hold[*gatewayv1.DataProfile](tx, t)); err != nil {
		return nil, err
	}
	files, err := records.Rows(tx, func(f **gatewayv1.File) []any {
		*f = &gatewayv1.File{}
		return []any{&(*f).Path, &(*f).Kind, &(*f).Digest, &(*f).Content}
	}, `SELECT path, kind, digest, CASE WHEN kind <> $2 THEN content END FROM files WHERE workspace = $1`, workspace(tx), gatewayv1.FileKind_FILE_KIND_UPLOAD)
	for _, f := range files {
		t.pushed[f.GetPath()] = f
	}
	return t, err
}

func hold[D Definition](tx records.Tx, t *tree) error {
	var none D
	all, err := records.Messages[D](tx, `SELECT body FROM definitions WHERE workspace = $1 AND kind = $2 ORDER BY place`, workspace(tx), kindOf(none))
	for _, d := range all {
		t.held[fileOf(d)], t.byID[d.GetId()] = append(t.held[fileOf(d)], d), d
	}
	return err
}

// extract returns what a file holds, groups first. Its references are not yet ids.
func extract(f *gatewayv1.File) (all []Definition, err error) {
	switch f.GetKind() {
	case gatewayv1.FileKind_FILE_KIND_FLOWS:
		c, err := flowfile.Extract(f.GetPath(), f.GetContent())
		for _, g := range c.Groups {
			all = append(all, g)
		}
		for _, each := range c.Cases {
			all = append(all, each)
		}
		return all, err
	case gatewayv1.FileKind_FILE_KIND_DATA:
		rows, err := flowfile.ExtractRows(f.GetPath(), f.GetContent())
		return []Definition{&gatewayv1.DataProfile{Name: strings.TrimSuffix(path.Base(f.GetPath()), path.Ext(f.GetPath())), File: f.GetPath(), Rows: rows}}, err
	case gatewayv1.FileKind_FILE_KIND_GLOSSARY:
		_, err = flowfile.ExtractGlossary(f.GetContent())
	}
	return nil, err
}

// stored returns the file that a path stands for: one that cannot be written anew is listed under another name once it has been edited.
func (t *tree) stored(listed string) string {
	if own := strings.TrimSuffix(listed, ".yaml"); t.held[listed] == nil && t.held[own] != nil && flowfile.Writable(own) == listed {
		return own
	}
	return listed
}

// resolve turns a definition's references into ids.
func (t *tree) resolve(d Definition) error {
	for _, u := range usesOf(d) {
		file, name, _ := strings.Cut(*u.id, "#")
		var fits []Definition
		for _, each := range t.held[t.stored(file)] {
			c, _ := each.(*gatewayv1.TestCase)
			if kindOf(each) == kindOf(u.of) && c.GetHook() == gatewayv1.Hook_HOOK_UNSPECIFIED && (each.GetName() == name || name == "" && kindOf(each) != "StepGroup") {
				fits = append(fits, each)
			}
		}
		if len(fits) != 1 {
			return &document.Error{File: fileOf(d), Fix: "check the name, and push that file too", Problem: d.GetName() + " needs one " + spelled(kindOf(u.of), " ") + " at " + strings.TrimSuffix(*u.id, "#")}
		}
		*u.id = fits[0].GetId()
	}
	return nil
}

// inherit gives what was read from a file the fields of old that no file has.
func inherit(d, old Definition) {
	to, from := d.ProtoReflect(), old.ProtoReflect()
	names := []protoreflect.Name{"id", "revision", "create_time", "update_time", "updated_by", "quarantined"}
	if _, isTable := d.(*gatewayv1.DataProfile); isTable {
		names = append(names, "name")
	}
	for _, name := range names {
		if field := from.Descriptor().Fields().ByName(name); field != nil && from.Has(field) {
			to.Set(field, from.Get(field))
		}
	}
}

func (t *tree) isAsPushed(file string) bool {
	read, err := extract(t.pushed[file])
	return err == nil && slices.EqualFunc(read, t.held[file], func(d, now Definition) bool {
		if kindOf(d) != kindOf(now) || t.resolve(d) != nil {
			return false
		}
		inherit(d, now)
		return proto.Equal(d, now)
	})
}

// files returns each by the path that it is stored under. Uploads lack their content.
func (t *tree) files() (map[string]*gatewayv1.File, error) {
	files, edited := map[string]*gatewayv1.File{}, map[string]bool{}
	for file := range t.held {
		edited[file] = !t.isAsPushed(file)
	}
	listed := func(file string) string {
		if edited[file] && kindOf(t.held[file][0]) != "DataProfile" {
			return flowfile.Writable(file)
		}
		return file
	}
	// A file that names one whose name changes must be written anew too.
	for changed := true; changed; {
		changed = false
		for file, all := range t.held {
			if !edited[file] && slices.ContainsFunc(all, func(d Definition) bool {
				return slices.ContainsFunc(usesOf(d), func(u use) bool { other := fileOf(t.byID[*u.id]); return listed(other) != other })
			}) {
				edited[file], changed = true, true
			}
		}
	}
	for file, f := range t.pushed {
		if t.held[file] != nil || f.GetKind() == gatewayv1.FileKind_FILE_KIND_UPLOAD || f.GetKind() == gatewayv1.FileKind_FILE_KIND_GLOSSARY {
			files[file] = f
		}
	}
	for _, file := range slices.Sorted(maps.Keys(edited)) {
		if !edited[file] {
			continue
		}
		f := &gatewayv1.File{Path: listed(file), Edited: true, PushedPath: t.pushed[file].GetPath(), PushedDigest: t.pushed[file].GetDigest()}
		if err := t.render(f, t.held[file], listed); err != nil {
			return nil, err
		}
		f.Digest, files[file] = digest(f.GetContent()), f
	}
	return files, nil
}

func (t *tree) render(f *gatewayv1.File, all []Definition, listed func(string) string) (err error) {
	var c flowfile.Contents
	for _, d := range all {
		switch d := d.(type) {
		case *gatewayv1.DataProfile:
			f.Kind, f.Content = gatewayv1.FileKind_FILE_KIND_DATA, flowfile.RenderRows(d.GetRows())
			return nil
		case *gatewayv1.StepGroup:
			c.Groups = append(c.Groups, d)
		case *gatewayv1.TestCase:
			c.Cases = append(c.Cases, d)
		}
	}
	f.Kind = gatewayv1.FileKind_FILE_KIND_FLOWS
	f.Content, err = flowfile.Render(f.GetPath(), c, func(id string) (file, name string) {
		if used := t.byID[id]; used != nil { // It may have gone since the others were read.
			file, name = listed(fileOf(used)), used.GetName()
		}
		return file, name
	})
	return err
}
