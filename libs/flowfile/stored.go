package flowfile

import (
	"cmp"
	"slices"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// A Library is where a server keeps what flow files hold.
type Library interface {
	// Contents is empty for a file that it does not have.
	Contents(file string) (Contents, error)
	Locate(id string) (file, name string)
	Rows(profile string) ([]*gatewayv1.DataRow, error)
}

// LoadStored is Load for a library's files. It reads nothing from disk, and also says which test case each flow is from.
// The files' step groups must be sound, even if no flow uses them.
func LoadStored(library Library, files []string, glossary *Glossary) (Suite, map[*corev1.Flow]*gatewayv1.TestCase, error) {
	l, cases := newLoader(glossary), map[*draft]*gatewayv1.TestCase{}
	hooks := map[string]map[gatewayv1.Hook]*gatewayv1.TestCase{}
	l.open = func(path string) *source {
		d := newDecoder(path)
		hooks[path], d.err = d.readStored(library, cases)
		return d.source
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		src := l.source(file)
		if src.absent {
			continue
		}
		if err := cmp.Or(l.add(file, true), l.expandGroups(src)); err != nil {
			return l.Suite, nil, err
		}
	}
	origins := map[*corev1.Flow]*gatewayv1.TestCase{}
	for d, c := range cases {
		for _, f := range d.built {
			origins[f] = c
		}
	}
	for f, around := range l.Hooks {
		switch f {
		case around.Setup:
			origins[f] = hooks[f.GetFile()][gatewayv1.Hook_HOOK_BEFORE]
		case around.Cleanup:
			origins[f] = hooks[f.GetFile()][gatewayv1.Hook_HOOK_AFTER]
		}
	}
	return l.Suite, origins, nil
}

// readStored goes by the tree that the file would be written as, so that the one decoder checks it.
func (d *decoder) readStored(library Library, cases map[*draft]*gatewayv1.TestCase) (hooks map[gatewayv1.Hook]*gatewayv1.TestCase, err error) {
	c, err := library.Contents(d.path)
	if d.absent = err == nil && len(c.Cases)+len(c.Groups) == 0; d.absent || err != nil {
		return nil, err
	}
	if err := d.decode(renderer{d.path, library.Locate, false}.file(c)); err != nil {
		return nil, err
	}
	hooks, drafts := map[gatewayv1.Hook]*gatewayv1.TestCase{}, d.drafts
	for _, each := range c.Cases {
		if each.GetHook() != gatewayv1.Hook_HOOK_UNSPECIFIED {
			hooks[each.GetHook()] = each
			continue
		}
		rows := each.GetRows()
		if id := each.GetDataProfileId(); id != "" {
			rows, err = library.Rows(id)
		}
		if err == nil && len(rows) > 0 {
			drafts[0].rows, err = d.checkedRows(rows)
		}
		if err != nil {
			return nil, err
		}
		cases[drafts[0]], drafts = each, drafts[1:]
	}
	return hooks, nil
}

func (s *source) checkedRows(stored []*gatewayv1.DataRow) ([]row, error) {
	rows, err := s.inlineRows(list(stored, rowOf))
	for i := range rows {
		rows[i].number = cmp.Or(int(stored[i].GetNumber()), i+1)
	}
	return rows, err
}

// CheckRows returns an error unless rows can be a data table, and be written as CSV with none lost.
func CheckRows(file string, stored []*gatewayv1.DataRow) error {
	_, err := (&source{path: file}).checkedRows(stored)
	if err != nil {
		return err
	}
	read, err := ExtractRows(file, RenderRows(stored))
	if err == nil && len(read) != len(stored) {
		err = &document.Error{File: file, Problem: "a row has only empty values", Fix: "remove it"}
	}
	return err
}
