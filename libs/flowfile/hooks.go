package flowfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// hooks are the steps around a flow's own.
type hooks struct{ before, after []*item }

// A fileHook is a file's before or after steps, which run once, as a flow of their own.
type fileHook struct {
	name  string
	line  int
	steps []*item
	// shared holds the settings where it stands, once they have all been read.
	shared *draft
}

func (d *decoder) fileHook(name string, into **fileHook, shared *draft) func(*document.Node) error {
	return func(node *document.Node) error {
		if *into != nil {
			return d.At(node, "join them, or use "+name+"_each", "the file has %s steps here and on line %d", name, (*into).line)
		}
		*into = &fileHook{name: name, line: node.Line, shared: shared}
		return d.stepList(name, &(*into).steps, 0)(node)
	}
}

// moreSteps adds to a list that other drafts may share.
func (d *decoder) moreSteps(what string, into *[]*item) func(*document.Node) error {
	return func(node *document.Node) error {
		*into = slices.Clip(*into)
		return d.stepList(what, into, 0)(node)
	}
}

func (d *decoder) locks(node *document.Node, f *corev1.Flow) error {
	for _, each := range oneOrMany(node) {
		text, err := d.Text(document.Resolve(each), "a lock")
		if err != nil {
			return err
		}
		for name := range strings.SplitSeq(text, ",") {
			f.Locks = append(f.Locks, strings.TrimSpace(name))
		}
	}
	return nil
}

func (hook *fileHook) draft(src *source) *draft {
	d := hook.shared.heir()
	d.steps, d.each, d.data, d.flow.Tags = hook.steps, hooks{}, nil, nil
	d.flow.File, d.flow.Line, d.flow.Name = src.path, uint32(hook.line), filepath.Base(src.path)+": "+hook.name
	return d
}

// buildHook returns nil for a hook with no steps. loginFlow is the one that it logs in with, if any.
func (l *loader) buildHook(src *source, hook *fileHook) (built, loginFlow *corev1.Flow, err error) {
	if hook == nil || len(hook.steps) == 0 {
		return nil, nil, nil
	}
	d := hook.draft(src)
	flows, err := l.build(src, d)
	if err != nil {
		return nil, nil, err
	}
	err = l.link(src, d)
	return flows[0], l.Logins[flows[0]], err
}

// addWithHooks adds a file's flows. The login that its hooks use must come first, and so has none of them.
func (l *loader) addWithHooks(src *source, flows []*corev1.Flow) error {
	setup, setupLogin, err := l.buildHook(src, src.setup)
	if err != nil {
		return err
	}
	cleanup, _, err := l.buildHook(src, src.cleanup)
	if err != nil {
		return err
	}
	if flows == nil && (setup != nil || cleanup != nil) {
		return src.fault(1, "put them in a file with flows, or in a group", "the file has before or after steps, and no flows")
	}
	if setup != nil {
		flows = slices.Insert(flows, 0, setup)
	}
	if cleanup != nil {
		flows = append(flows, cleanup)
	}
	for _, f := range flows {
		if f != setupLogin && (setup != nil || cleanup != nil) {
			l.Hooks[f] = Hooks{setup, cleanup}
		}
	}
	l.Flows = append(l.Flows, flows...)
	return nil
}

// Hooks are a file's before and after steps, each as a flow; nil if it has none.
type Hooks struct{ Setup, Cleanup *corev1.Flow }

// SetupOf returns the flow that must pass before f runs; nil if there is none.
func (s Suite) SetupOf(f *corev1.Flow) *corev1.Flow {
	if setup := s.Hooks[f].Setup; setup != f {
		return setup
	}
	return nil
}
