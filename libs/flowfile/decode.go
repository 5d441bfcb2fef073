package flowfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
)

const example = `[{"name": "Home", "steps": ["Navigate to /", "Verify 'Welcome' is shown"]}]`

const (
	// maxFileSteps bounds a file's steps, which YAML aliases, groups and rows could multiply past its size.
	maxFileSteps = 100_000
	maxTags      = 100
)

// A draft is a flow whose groups, rows and login are yet to be found.
type draft struct {
	flow  *corev1.Flow
	steps []*item
	// own holds its before and after steps, and each those that it has from its file.
	own, each   hooks
	policy      corev1.ScreenshotPolicy
	description string
	// login and data are nil if the flow has none.
	login, data *document.Node
	// sharesLogin is set if the login is the file's, not the flow's own.
	sharesLogin bool
	// rows is set instead of data by a format that has read them already.
	rows  []row
	built []*corev1.Flow
}

// heir returns a draft that starts with the settings of d.
func (d *draft) heir() *draft {
	return &draft{flow: proto.CloneOf(d.flow), each: d.each, policy: d.policy, description: d.description, login: d.login, sharesLogin: true, data: d.data}
}

// heed keeps, of a text for readers, what it says not to do. The rest may hold anything, even a password.
func (d *draft) heed(text string) {
	const most = 50
	for line := range strings.Lines(text) {
		d.flow.Prohibitions = append(d.flow.Prohibitions, slices.DeleteFunc(lesson.Prohibitions(strings.TrimSpace(line)), func(p string) bool { return !lesson.BindsFlow(p) })...)
	}
	d.flow.Prohibitions = d.flow.GetProhibitions()[:min(most, len(d.flow.GetProhibitions()))]
}

type decoder struct {
	document.File
	*source
	// written counts the steps that have been decoded.
	written int
	// lines holds those of a Gherkin file.
	lines []string
}

type readers = map[string]func(*document.Node) error

func (d *decoder) readDocument() error {
	top, err := document.Parse(d.path, d.content)
	if err != nil {
		return err
	}
	return d.decode(top)
}

func (d *decoder) decode(top *document.Node) (err error) {
	if top == nil || document.IsList(top) && len(top.Content) == 0 {
		return &document.Error{File: d.path, Line: 1, Problem: "the file has no flows", Fix: "write one like " + example}
	}
	for _, node := range oneOrMany(top) {
		if node = document.Resolve(node); document.Get(node, "steps") == nil && (document.Get(node, "flows") != nil || document.Get(node, "groups") != nil) {
			err = d.suite(node)
		} else {
			_, err = d.addFlow(node, &draft{flow: &corev1.Flow{}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func oneOrMany(node *document.Node) []*document.Node {
	if document.IsList(node) {
		return node.Content
	}
	return []*document.Node{node}
}

// suite reads groups and flows, with the settings that those flows share.
func (d *decoder) suite(node *document.Node) error {
	shared := &draft{flow: &corev1.Flow{}}
	var flows []*document.Node
	if err := d.Fields(node, "a file of flows", d.suiteKeys(shared, &flows)); err != nil {
		return err
	}
	if document.Get(node, "flows") != nil && len(flows) == 0 {
		return d.At(node, "write one like "+example, "the file has no flows")
	}
	for _, each := range flows {
		if _, err := d.addFlow(document.Resolve(each), shared); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) addFlow(node *document.Node, shared *draft) (*draft, error) {
	f := shared.heir()
	f.flow.File, f.flow.Line = d.path, uint32(node.Line)
	if err := d.Fields(node, "a flow", d.flowKeys(f)); err != nil {
		return nil, err
	}
	if command := document.Get(node, "command"); len(f.steps) == 0 && f.flow.GetProgram().GetCommand() != "" {
		step := scalar(flow.RunCommand)
		step.Line = command.Line
		if err := d.stepList("steps", &f.steps, 0)(&document.Node{Kind: yaml.SequenceNode, Content: []*document.Node{step}}); err != nil {
			return nil, err
		}
	}
	if len(f.steps) == 0 {
		return nil, flow.Validate(f.flow)
	}
	d.drafts = append(d.drafts, f)
	return f, nil
}

// sharedKeys may stand in a flow, or once for all the flows of a file.
func (d *decoder) sharedKeys(f *draft) readers {
	keys := readers{
		"$schema": d.text("$schema", new(string)),
		"description": func(n *document.Node) error {
			text, err := d.Text(n, "description")
			f.heed(text)
			f.description = strings.TrimSpace(f.description + "\n" + text)
			return err
		},
		"base_url":   d.text("base_url", &f.flow.BaseUrl),
		"screenshot": d.policy(&f.policy),
		"groups":     d.addGroups,
		"viewport":   func(n *document.Node) (err error) { f.flow.Viewport, err = d.viewport(n); return err },
		"tags":       func(n *document.Node) error { return d.tags(n, f.flow) },
		"variables":  func(n *document.Node) error { return d.variables(n, "variables", &f.flow.Variables) },
		"data":       func(n *document.Node) error { f.data = n; return nil },
		"login":      func(n *document.Node) error { return d.login(n, f) },
		"locks":      func(n *document.Node) error { return d.locks(n, f.flow) },
	}
	maps.Copy(keys, d.platformKeys(f.flow))
	return keys
}

// fileKeys are the settings that a file gives its flows.
func (d *decoder) fileKeys(shared *draft) readers {
	keys := d.sharedKeys(shared)
	maps.Copy(keys, readers{
		"before": d.fileHook("before", &d.setup, shared), "before_each": d.moreSteps("before_each", &shared.each.before),
		"after": d.fileHook("after", &d.cleanup, shared), "after_each": d.moreSteps("after_each", &shared.each.after),
	})
	return keys
}

func (d *decoder) suiteKeys(shared *draft, flows *[]*document.Node) readers {
	keys := d.fileKeys(shared)
	keys["flows"] = func(n *document.Node) error { *flows = oneOrMany(n); return nil }
	return keys
}

func (d *decoder) flowKeys(f *draft) readers {
	keys := d.sharedKeys(f)
	maps.Copy(keys, readers{
		"name":             d.text("name", &f.flow.Name),
		"success_criteria": d.text("success_criteria", &f.flow.SuccessCriteria),
		"steps":            d.stepList("steps", &f.steps, 0),
		"before":           d.stepList("before", &f.own.before, 0),
		"after":            d.stepList("after", &f.own.after, 0),
	})
	maps.Copy(keys, d.programKeys(f.flow))
	return keys
}

func (d *decoder) text(what string, into *string) func(*document.Node) error {
	return func(node *document.Node) error {
		text, err := d.Text(node, what)
		*into = strings.TrimSpace(text)
		return err
	}
}

func (d *decoder) viewport(node *document.Node) (*corev1.Viewport, error) {
	viewport := &corev1.Viewport{}
	side := func(what string, into *uint32) func(*document.Node) error {
		return func(n *document.Node) error {
			var whole bool
			if *into, whole = wholeNumber(n.Value); !whole || !flow.ValidSide(*into) {
				return d.At(n, flow.ViewportFix, "the viewport's %s cannot be %q", what, n.Value)
			}
			return nil
		}
	}
	err := d.Fields(node, "a viewport", readers{"width": side("width", &viewport.Width), "height": side("height", &viewport.Height)})
	if err == nil && (viewport.GetWidth() == 0 || viewport.GetHeight() == 0) {
		err = d.At(node, flow.ViewportFix, "the viewport needs a width and a height")
	}
	return viewport, err
}

func wholeNumber(text string) (uint32, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return uint32(number), err == nil && float64(uint32(number)) == number
}

// SplitTags returns the tags in a text such as "@smoke, slow".
func SplitTags(text string) []string {
	var tags []string
	for tag := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		tags = append(tags, strings.TrimPrefix(tag, "@"))
	}
	return tags
}

func (d *decoder) tags(node *document.Node, f *corev1.Flow) error {
	for _, each := range oneOrMany(node) {
		text, err := d.Text(document.Resolve(each), "a tag")
		if err != nil {
			return err
		}
		for _, tag := range SplitTags(text) {
			if len(f.GetTags()) >= maxTags {
				return d.At(each, "keep those that select flows", "there are more than %d tags", maxTags)
			}
			if !slices.Contains(f.GetTags(), tag) {
				f.Tags = append(f.Tags, tag)
			}
		}
	}
	return nil
}

// variables adds names with values to a list, replacing those that it had.
func (d *decoder) variables(node *document.Node, what string, into *[]*corev1.FlowVariable) error {
	if !document.IsObject(node) {
		return d.At(node, `write {"plan": "Pro"}`, "%s must be names with values", what)
	}
	if len(node.Content) > 2*flow.MaxVariables {
		return d.At(node, "keep those that the steps use", "there are more than %d variables", flow.MaxVariables)
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		if !flow.IsVariableName(name) {
			return d.At(pair[0], flow.NameRule, "%q cannot be a variable's name", name)
		}
		if line, twice := seen[name]; twice {
			return d.At(pair[0], "keep one of them", "%q is given twice, here and on line %d", name, line)
		}
		seen[name] = pair[0].Line
		value, err := d.value(document.Resolve(pair[1]), name)
		if err != nil {
			return err
		}
		variable := &corev1.FlowVariable{Name: name, Value: value}
		if at := slices.IndexFunc(*into, func(v *corev1.FlowVariable) bool { return v.GetName() == name }); at >= 0 {
			(*into)[at] = variable
		} else {
			*into = append(*into, variable)
		}
	}
	return nil
}

// value returns a variable's value as it is written, so 007 and 1.50 stay so.
func (d *decoder) value(node *document.Node, name string) (string, error) {
	text, err := d.Text(node, "the value of "+name)
	if document.IsNull(node) {
		text = ""
	}
	if strings.Contains(text, "⟦") {
		return "", d.At(node, "remove it", "the value of %s holds ⟦, which marks a secret", name)
	}
	return text, err
}
