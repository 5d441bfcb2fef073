package flowfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Locate returns the file and the name of the test case, step group or data profile that has an id.
type Locate func(id string) (file, name string)

// Writable returns path if Render can write that format, and else the path of a YAML file to take its place.
func Writable(path string) string {
	if slices.Contains([]string{".json", ".yaml", ".yml"}, extension(path)) {
		return path
	}
	return path + ".yaml"
}

// Render writes a flow file that Extract reads as c. Its path must be writable.
func Render(path string, c Contents, locate Locate) ([]byte, error) {
	var out bytes.Buffer
	err := encode(&out, path, renderer{path, locate, true}.file(c))
	return out.Bytes(), err
}

func encode(out *bytes.Buffer, path string, top *document.Node) error {
	if extension(path) == ".json" {
		return json.Indent(out, append(appendJSON(nil, top), '\n'), "", "  ")
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	return encoder.Encode(top)
}

func appendJSON(out []byte, node *document.Node) []byte {
	if node.Kind == yaml.ScalarNode {
		if node.Tag != "!!str" {
			return append(out, node.Value...)
		}
		quoted := bytes.NewBuffer(out)
		encoder := json.NewEncoder(quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(node.Value) // Any string can be.
		return quoted.Bytes()
	}
	marks := "[,,]"
	if document.IsObject(node) {
		marks = "{,:}"
	}
	out = append(out, marks[0])
	for i, inner := range node.Content {
		if i > 0 {
			out = append(out, marks[1+i%2])
		}
		out = appendJSON(out, inner)
	}
	return append(out, marks[3])
}

// RenderRows writes a CSV file. Each cell is quoted, since spaces around one that is not are dropped.
func RenderRows(rows []*gatewayv1.DataRow) []byte {
	var out bytes.Buffer
	names := slices.Sorted(maps.Keys(rows[0].GetValues()))
	out.WriteString(strings.Join(names, ",") + "\n")
	for _, r := range rows {
		var cells []string
		for _, name := range names {
			cells = append(cells, `"`+strings.ReplaceAll(r.GetValues()[name], `"`, `""`)+`"`)
		}
		out.WriteString(strings.Join(cells, ",") + "\n")
	}
	return out.Bytes()
}

type renderer struct {
	path     string
	locate   Locate
	withData bool
}

// literal is a value that is not text.
func literal(tag string, value any) *document.Node {
	return &document.Node{Kind: yaml.ScalarNode, Tag: tag, Value: fmt.Sprint(value)}
}

func scalar(value string) *document.Node {
	node := literal("!!str", value)
	if strings.ContainsAny(value, "\n\r") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func list[T any](all []T, write func(T) *document.Node) *document.Node {
	node := document.List(0)
	for _, each := range all {
		node.Content = append(node.Content, write(each))
	}
	return node
}

// An object is written without the keys whose values are empty.
type object struct{ *document.Node }

func newObject() object { return object{&document.Node{Kind: yaml.MappingNode}} }

func (o object) always(key string, value *document.Node) object {
	o.Content = append(o.Content, scalar(key), value)
	return o
}

func (o object) with(key string, value *document.Node) object {
	if value == nil || value.Value == "" && len(value.Content) == 0 {
		return o
	}
	return o.always(key, value)
}

// file is a list, in which a hook stands by itself, so that no flow takes on its settings.
func (r renderer) file(c Contents) *document.Node {
	top, groups := document.List(0), newObject()
	for _, g := range c.Groups {
		groups.always(g.GetName(), newObject().with("description", scalar(g.GetDescription())).with("parameters", list(g.GetParameters(), scalar)).with("steps", r.steps(g.GetSteps())).Node)
	}
	if len(c.Groups) > 0 {
		top.Content = append(top.Content, newObject().always("groups", groups.Node).Node)
	}
	for _, each := range c.Cases {
		top.Content = append(top.Content, r.flow(each).Node)
	}
	if len(top.Content) == 1 {
		return top.Content[0]
	}
	return top
}

func (r renderer) flow(c *gatewayv1.TestCase) object {
	o := newObject()
	if c.GetHook() == gatewayv1.Hook_HOOK_UNSPECIFIED {
		o.with("name", scalar(c.GetName()))
	}
	o.with("description", scalar(c.GetDescription())).with("base_url", scalar(c.GetBaseUrl())).with("screenshot", policy(c.GetScreenshot()))
	if v := c.GetViewport(); v != nil {
		o.with("viewport", newObject().with("width", literal("!!int", v.GetWidth())).with("height", literal("!!int", v.GetHeight())).Node)
	}
	for _, pair := range settingsOf(c.GetPlatform(), c.GetProgram()) {
		o.with(pair[0], scalar(pair[1]))
	}
	o.with("tags", list(c.GetTags(), scalar)).with("locks", list(c.GetLocks(), scalar)).with("login", r.login(c.GetLogin())).with("variables", pairsOf(c.GetVariables()))
	if id := c.GetDataProfileId(); r.withData && id != "" {
		file, _ := r.locate(id)
		o.with("data", scalar(r.relative(file)))
	} else if r.withData {
		o.with("data", list(c.GetRows(), rowOf))
	}
	if c.GetHook() != gatewayv1.Hook_HOOK_UNSPECIFIED {
		return o.with(strings.ToLower(strings.TrimPrefix(c.GetHook().String(), "HOOK_")), r.steps(c.GetSteps())).always("groups", newObject().Node)
	}
	return o.with("before", r.steps(c.GetBefore())).always("steps", r.steps(c.GetSteps())).with("after", r.steps(c.GetAfter())).with("success_criteria", scalar(c.GetSuccessCriteria()))
}

func rowOf(r *gatewayv1.DataRow) *document.Node {
	o := newObject()
	for _, name := range slices.Sorted(maps.Keys(r.GetValues())) {
		o.always(name, scalar(r.GetValues()[name]))
	}
	return o.Node
}

func policy(p corev1.ScreenshotPolicy) *document.Node {
	if p == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_UNSPECIFIED {
		return nil
	}
	return scalar(strings.ToLower(strings.TrimPrefix(p.String(), "SCREENSHOT_POLICY_")))
}

func (r renderer) login(login *gatewayv1.Login) *document.Node {
	if login == nil {
		return nil
	}
	o := newObject().with("flow", r.reference(login.GetTestCaseId())).with("state", scalar(r.relative(login.GetState()))).with("check", scalar(login.GetCheck()))
	if len(o.Content) == 0 {
		return literal("!!bool", false)
	}
	return o.Node
}

func (r renderer) relative(file string) string {
	if path, err := filepath.Rel(filepath.Dir(r.path), file); err == nil && file != "" {
		return filepath.ToSlash(path)
	}
	return file
}

func (r renderer) reference(id string) *document.Node {
	if id == "" {
		return nil
	}
	file, name := r.locate(id)
	if start, _, _ := strings.Cut(name, "#"); file == r.path && !isFlowFile(strings.TrimSpace(start)) {
		return scalar(name)
	}
	return scalar(r.relative(file) + "#" + name)
}

func (r renderer) steps(steps []*gatewayv1.Step) *document.Node {
	return list(steps, func(step *gatewayv1.Step) *document.Node {
		o := newObject().with("text", scalar(step.GetText())).with("use", r.reference(step.GetGroupId())).with("with", pairsOf(step.GetWith()))
		if o.with("if", scalar(step.GetIf())).with("then", r.steps(step.GetThen())).with("else", r.steps(step.GetElse())); step.GetRepeat() > 0 {
			o.with("repeat", literal("!!int", step.GetRepeat()))
		}
		if o.with("until", scalar(step.GetUntil())).with("steps", r.steps(step.GetSteps())).with("screenshot", policy(step.GetScreenshot())); step.GetSoft() {
			o.with("soft", literal("!!bool", true))
		}
		if len(o.Content) == 2 && step.GetText() != "" {
			return o.Content[1]
		}
		return o.Node
	})
}
