package flowfile

import (
	"fmt"
	"slices"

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
	each := d.each
	if _, login, _ := l.loginOf(src, d); login == nil && d.login != nil {
		each = hooks{} // It is the file's login, and they may need that. Linking reports any error.
	}
	var parts [3][]*corev1.Step
	var err error
	for i, items := range [][]*item{slices.Concat(each.before, d.own.before), d.steps, slices.Concat(d.own.after, each.after)} {
		if err == nil {
			parts[i], err = e.steps(items, setting{source: src, policy: d.policy})
		}
	}
	if err == nil && d.data != nil {
		if d.rows, err = src.readRows(d.data); !document.IsList(d.data) {
			l.Tables = append(l.Tables, beside(src.path, d.data.Value))
		}
	}
	if err != nil {
		return nil, err
	}
	if src.steps += e.count * max(1, len(d.rows)); src.steps > maxFileSteps {
		return nil, flow.Fault(d.flow, 0, "split it into several", "with its groups and rows, the file has more than %d steps", maxFileSteps)
	}
	d.flow.Glossary = l.glossary.usedIn(&corev1.Flow{Steps: slices.Concat(parts[:]...), SuccessCriteria: d.flow.GetSuccessCriteria(), Login: d.flow.GetLogin()})
	withSteps := func() *corev1.Flow {
		f := proto.CloneOf(d.flow)
		f.Before, f.Steps, f.After = parts[0], parts[1], parts[2]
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
