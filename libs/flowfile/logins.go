package flowfile

import (
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// login reads a flow's name, false, or an object with any of flow, state and check.
func (d *decoder) login(node *document.Node, f *draft) error {
	f.login, f.sharesLogin, f.flow.Login = nil, false, &corev1.FlowLogin{}
	keys := d.loginKeys(f)
	if node.Tag == "!!bool" && strings.EqualFold(node.Value, "false") {
		return nil
	} else if !document.IsObject(node) {
		return keys["flow"](node)
	}
	if err := d.Fields(node, "a login", keys); err != nil || f.login != nil || f.flow.GetLogin().GetStateFile() != "" {
		return err
	}
	return d.At(node, "give it a flow, a state or both", "the login does not say how to log in")
}

func (d *decoder) loginKeys(f *draft) readers {
	return readers{
		"flow":  func(n *document.Node) error { f.login = n; return d.text("login", new(string))(n) },
		"check": func(n *document.Node) error { return d.text("check", &f.flow.Login.Check)(n) },
		"state": func(n *document.Node) error {
			name, err := d.Text(n, "state")
			f.flow.Login.StateFile = beside(d.path, strings.TrimSpace(name))
			return err
		},
	}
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
		f.Login = &corev1.FlowLogin{File: to.path, Name: built[0].GetName(), StateFile: f.GetLogin().GetStateFile(), Check: f.GetLogin().GetCheck()}
		l.Logins[f] = built[0]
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
		d.flow.Login = nil
		return nil, nil, nil
	}
	return to, found[0], nil
}
