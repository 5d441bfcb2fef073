// Package flowfile reads flow files. Gherkin, Markdown and text are first put
// into the tree that JSON and YAML give, so one decoder checks them all. What
// comes out needs no other file: groups are filled in, and each row of a data
// table is a flow of its own.
package flowfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/loginstate"
)

// Suite is what was loaded.
type Suite struct {
	// Flows are those of the files that were asked for, in order.
	Flows []*corev1.Flow
	// Logins maps a flow to the one that logs in for it, which need not be in Flows.
	Logins map[*corev1.Flow]*corev1.Flow
	// Hooks has an entry for each flow of a file that has some, and for those themselves.
	Hooks map[*corev1.Flow]Hooks
	// Notices say what was passed over that might have been meant to run.
	Notices []string
	// Files holds the flow files that were read, and Tables the CSV files.
	Files, Tables []string
	// Unread holds the flow files that were named, and are absent or at fault.
	Unread []string
}

// errNoSteps is no fault in a folder, where a page may be only prose.
var errNoSteps = errors.New("it has no numbered or bulleted steps")

// A source is one file, as it is written.
type source struct {
	path    string
	content []byte
	drafts  []*draft
	groups  map[string]*group
	// setup and cleanup are nil if it has none.
	setup, cleanup *fileHook
	// steps counts those of all its flows, with groups and rows filled in.
	steps   int
	notices []string
	err     error
	// absent is set if there is no such file, and added once its flows are among the suite's.
	absent, added bool
}

type loader struct {
	Suite
	// sources holds each file that has been read, by its absolute path.
	sources  map[string]*source
	glossary *Glossary
	// open reads a file, which is not yet among the sources.
	open func(path string) *source
}

func newLoader(glossary *Glossary) *loader {
	return &loader{Suite: Suite{Logins: map[*corev1.Flow]*corev1.Flow{}, Hooks: map[*corev1.Flow]Hooks{}}, sources: map[string]*source{}, glossary: cmp.Or(glossary, &Glossary{}), open: read}
}

// Load reads files, and the flow files in folders and matching patterns. There
// it passes over hidden entries and those named in skip. The error joins one
// for each file that is at fault. The glossary may be nil.
func Load(paths, skip []string, glossary *Glossary) (Suite, error) {
	suite, err := newLoader(glossary).load(paths, skip)
	if err == nil && len(suite.Flows) == 0 {
		err = &document.Error{File: strings.Join(paths, ", "), Problem: "there are no flows to run", Fix: "write one like " + example}
	}
	return suite, err
}

// Gather is Load for files that are to be kept together. It takes in all that they name, even in a group that no flow uses.
func Gather(paths, skip []string, glossary *Glossary) (Suite, error) {
	l := newLoader(glossary)
	_, err := l.load(paths, skip)
	for at := 0; at < len(l.Files) && err == nil; at++ {
		if src := l.source(l.Files[at]); !src.added {
			err = l.add(src.path, true)
		}
		err = cmp.Or(err, l.expandGroups(l.source(l.Files[at])))
	}
	return l.Suite, err
}

func (l *loader) load(paths, skip []string) (Suite, error) {
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		files, named, err := finder{skip}.filesAt(path)
		errs = append(errs, err)
		// A shell turns flows/* into every name in the folder.
		if named && len(paths) > 1 && (projectPage.MatchString(filepath.Base(path)) || extension(path) == ".csv") {
			l.Notices = append(l.Notices, path+" was passed over: it is not a flow file")
			continue
		}
		for _, file := range files {
			// A saved login may stand beside the flows that use it.
			if !seen[absolute(file)] && (named && len(paths) == 1 || extension(file) != ".json" || !loginstate.Holds(file)) {
				seen[absolute(file)] = true
				// Several files may stumble on the one that they share.
				if err := l.add(file, named); err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e != nil && e.Error() == err.Error() }) {
					errs = append(errs, err)
				}
			}
		}
	}
	return l.Suite, errors.Join(errs...)
}

// Holds reports whether the file at path has flows or groups in it.
func Holds(path string) bool { return read(path).err == nil }

func (l *loader) add(path string, named bool) error {
	src := l.source(path)
	if errors.Is(src.err, errNoSteps) && !named {
		l.Notices = append(l.Notices, fmt.Sprintf("%s was passed over: %v", path, errNoSteps))
		return nil
	}
	if src.err != nil {
		return src.err
	}
	l.Notices, src.added = append(l.Notices, src.notices...), true
	var all []*corev1.Flow
	for _, d := range src.drafts {
		flows, err := l.build(src, d)
		if err == nil {
			err = l.link(src, d)
		}
		if err != nil {
			return err
		}
		all = append(all, flows...)
	}
	return l.addWithHooks(src, all)
}

func (l *loader) source(path string) *source {
	if l.sources[absolute(path)] == nil {
		src := l.open(path)
		if l.sources[absolute(path)] = src; src.err == nil {
			l.Files = append(l.Files, path)
		} else {
			l.Unread = append(l.Unread, path)
		}
	}
	return l.sources[absolute(path)]
}

func newDecoder(path string) *decoder {
	return &decoder{File: document.File(path), source: &source{path: path, groups: map[string]*group{}}}
}

func read(path string) *source {
	_, err := os.Stat(path)
	src := parse(path, func() ([]byte, error) { return document.ReadText(path) })
	src.absent = err != nil
	return src
}

func parse(path string, text func() ([]byte, error)) *source {
	d := newDecoder(path)
	if d.err = CheckName(path); d.err == nil {
		d.content, d.err = text()
	}
	switch ext := extension(path); {
	case d.err != nil:
	case ext == ".feature":
		d.err = d.readGherkin()
	case slices.Contains(proseExtensions, ext):
		d.err = d.readProse()
	default:
		d.err = d.readDocument()
	}
	d.content = nil
	for i, each := range d.drafts {
		if each.flow.GetName() == "" {
			if each.flow.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)); len(d.drafts) > 1 {
				each.flow.Name += fmt.Sprintf(" %d", i+1)
			}
		}
	}
	return d.source
}

// These bound Gherkin, Markdown and text. No step can be as long as such a line.
const (
	maxLines     = 10_000
	maxLineBytes = 16 << 10
)

var strayControl = regexp.MustCompile(`\r[^\r\n]|\x1b`)

// readLines returns the text of a format in which a line that is not recognised is taken for prose.
func (s *source) readLines() ([]byte, error) {
	text, number := s.content, 0
	for line := range bytes.Lines(text) {
		if number++; number > maxLines {
			return nil, s.fault(number, "split it into several", "the file has more than %d lines", maxLines)
		} else if len(line) > maxLineBytes {
			return nil, s.fault(number, "shorten it", "the line is longer than %d KiB", maxLineBytes>>10)
		}
	}
	switch at := strayControl.FindIndex(text); {
	case at == nil:
		return text, nil
	case text[at[0]] == '\r':
		return nil, s.fault(1, "save it with LF or CRLF line ends", "the lines end in a bare carriage return")
	default:
		return nil, s.fault(1+bytes.Count(text[:at[0]], []byte("\n")), "remove them", "there are terminal colour codes here")
	}
}

// beside returns the path of a file that the one at from names.
func beside(from, name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(from), name)
}
