package flowfile

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// build returns a draft's flow or, if it has a data table, one for each row.
// Those share their steps.
func (l *loader) build(src *source, d *draft) ([]*corev1.Flow, error) {
	if d.built != nil {
		return d.built, nil
	}
	e := &expansion{loader: l, flow: d.flow}
	steps, err := e.steps(d.steps, setting{source: src, policy: d.policy})
	if err == nil && d.data != nil {
		d.rows, err = src.readRows(d.data)
	}
	if err != nil {
		return nil, err
	}
	if src.steps += e.count * max(1, len(d.rows)); src.steps > maxFileSteps {
		return nil, flow.Fault(d.flow, 0, "split it into several", "with its groups and rows, the file has more than %d steps", maxFileSteps)
	}
	withSteps := func() *corev1.Flow {
		f := proto.CloneOf(d.flow)
		f.Steps = steps
		return f
	}
	whole := withSteps()
	if err := flow.Validate(whole); err != nil {
		return nil, err
	}
	for _, r := range d.rows {
		f := withSteps()
		f.TemplateName, f.Name, f.Row = f.GetName(), fmt.Sprintf("%s (row %d)", f.GetName(), r.number), r.values
		d.built = append(d.built, f)
	}
	if d.rows == nil {
		d.built = []*corev1.Flow{whole}
	}
	return d.built, nil
}

// link ties the flows that were built from a draft to their login.
func (l *loader) link(src *source, d *draft) error {
	to, login, err := l.loginOf(src, d)
	if err != nil || login == nil {
		return err
	}
	built, err := l.build(to, login)
	if err != nil {
		return err
	}
	_, own, err := l.loginOf(to, login)
	switch {
	case err != nil:
		return err
	case own != nil:
		return src.fault(d.login.Line, "give it all the steps that it needs, or login: false", "the login %q has a login itself", login.flow.GetName())
	case login.rows != nil:
		return src.fault(d.login.Line, "write a login for each account", "the login %q has a data table, so it is several flows", login.flow.GetName())
	}
	for _, f := range d.built {
		f.Login, l.Logins[f] = &corev1.FlowLogin{File: to.path, Name: built[0].GetName()}, built[0]
	}
	return nil
}

// loginOf returns the flow that a draft names as its login, and its file; nil if it names none.
func (l *loader) loginOf(src *source, d *draft) (*source, *draft, error) {
	if d.login == nil {
		return nil, nil, nil
	}
	to, name, err := l.follow(src, d.login.Line, d.login.Value)
	if err != nil {
		return nil, nil, err
	}
	var found []*draft
	var names []string
	for _, each := range to.drafts {
		if names = append(names, each.flow.GetName()); name == "" || each.flow.GetName() == name {
			found = append(found, each)
		}
	}
	switch {
	case len(names) == 0:
		return nil, nil, src.fault(d.login.Line, "name a flow; it may use a group", "%s has no flows", to.path)
	case len(found) == 0:
		return nil, nil, src.fault(d.login.Line, document.Suggest(name, names), "%s has no flow %q to log in with", to.path, name)
	case len(found) > 1:
		return nil, nil, src.fault(d.login.Line, "give the flow a name of its own, and write FILE#NAME", "%d flows of %s fit the login %q", len(found), to.path, d.login.Value)
	case found[0] == d && d.sharesLogin:
		return nil, nil, nil
	}
	return to, found[0], nil
}
