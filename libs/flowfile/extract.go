package flowfile

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/document"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Contents is what one flow file holds, as a server keeps it: no group is filled in, and each test case has the settings that it had from the file.
type Contents struct {
	Cases  []*gatewayv1.TestCase
	Groups []*gatewayv1.StepGroup
	// Notices say what Extract has passed over.
	Notices []string
}

func textOf(path string, content []byte) ([]byte, error) {
	return document.TextOf(path, bytes.NewReader(content), document.MaxSize)
}

// Extract reads a file that is not on disk. Where an id belongs, it puts FILE#NAME or, for a table, FILE.
func Extract(path string, content []byte) (c Contents, err error) {
	src := parse(path, func() ([]byte, error) { return textOf(path, content) })
	if src.err != nil {
		return c, src.err
	}
	for _, g := range slices.SortedFunc(maps.Values(src.groups), func(a, b *group) int { return cmp.Or(a.line-b.line, cmp.Compare(a.name, b.name)) }) {
		c.Groups = append(c.Groups, &gatewayv1.StepGroup{Name: g.name, File: path, Description: g.description, Parameters: g.parameters, Steps: src.storedSteps(g.steps)})
	}
	c.Cases, c.Notices = src.storedHook(src.setup, gatewayv1.Hook_HOOK_BEFORE), src.notices
	for _, d := range src.drafts {
		each, err := src.storedCase(d)
		if err != nil {
			return c, err
		}
		if last := len(c.Cases) - 1; last >= 0 && d.rows != nil && differOnlyInRows(c.Cases[last], each) {
			c.Cases[last].Rows = append(c.Cases[last].Rows, each.GetRows()...)
		} else {
			c.Cases = append(c.Cases, each)
		}
	}
	c.Cases = append(c.Cases, src.storedHook(src.cleanup, gatewayv1.Hook_HOOK_AFTER)...)
	return c, nil
}

// differOnlyInRows is true for two examples of one outline, unless a cell was written into a step.
func differOnlyInRows(a, b *gatewayv1.TestCase) bool {
	first, second := a.GetRows(), b.GetRows()
	a.Rows, b.Rows = nil, nil
	defer func() { a.Rows, b.Rows = first, second }()
	return len(first) > 0 && len(first) < maxRows && proto.Equal(a, b) &&
		maps.EqualFunc(first[0].GetValues(), second[0].GetValues(), func(string, string) bool { return true })
}

func (s *source) storedHook(hook *fileHook, which gatewayv1.Hook) []*gatewayv1.TestCase {
	if hook == nil || len(hook.steps) == 0 {
		return nil
	}
	c, _ := s.storedCase(hook.draft(s)) // Only rows can be at fault, and it has none.
	c.Hook = which
	return []*gatewayv1.TestCase{c}
}

func (s *source) storedCase(d *draft) (*gatewayv1.TestCase, error) {
	f, each := d.flow, d.each
	c := &gatewayv1.TestCase{
		Name: f.GetName(), File: s.path, Description: d.description, BaseUrl: f.GetBaseUrl(), SuccessCriteria: f.GetSuccessCriteria(), Viewport: f.GetViewport(),
		Screenshot: d.policy, Tags: f.GetTags(), Variables: f.GetVariables(), Locks: f.GetLocks(), Platform: f.GetPlatform(), Program: f.GetProgram(),
	}
	if login := f.GetLogin(); login != nil || d.login != nil {
		c.Login = &gatewayv1.Login{Check: login.GetCheck(), State: filepath.ToSlash(login.GetStateFile())}
	}
	if d.login != nil {
		if c.Login.TestCaseId = s.reference(d.login.Value); d.sharesLogin && slices.Contains([]string{s.path + "#", s.path + "#" + c.GetName()}, c.GetLogin().GetTestCaseId()) {
			c.Login, each = nil, hooks{} // It is the file's login.
		}
	}
	c.Before, c.Steps, c.After = s.storedSteps(slices.Concat(each.before, d.own.before)), s.storedSteps(d.steps), s.storedSteps(slices.Concat(d.own.after, each.after))
	rows, err := d.rows, error(nil)
	if d.data != nil && document.IsList(d.data) {
		rows, err = s.inlineRows(d.data)
	} else if d.data != nil {
		c.DataProfileId = filepath.ToSlash(beside(s.path, d.data.Value))
	}
	c.Rows = storedRows(rows)
	return c, err
}

func (s *source) reference(written string) string {
	if file, name, _ := strings.Cut(written, "#"); isFlowFile(strings.TrimSpace(file)) {
		return filepath.ToSlash(beside(s.path, strings.TrimSpace(file))) + "#" + strings.TrimSpace(name)
	}
	return s.path + "#" + written
}

func (s *source) storedSteps(items []*item) (steps []*gatewayv1.Step) {
	for _, it := range items {
		step := &gatewayv1.Step{Text: it.text, Screenshot: it.policy, Soft: it.soft, With: it.arguments, If: it.condition, Else: s.storedSteps(it.otherwise), Repeat: it.times, Until: it.until}
		if step.Steps = s.storedSteps(it.steps); it.condition != "" {
			step.Then, step.Steps = step.GetSteps(), nil
		}
		if it.use != "" {
			step.GroupId = s.reference(it.use)
		}
		steps = append(steps, step)
	}
	return steps
}

// UsedGroup returns the group that a step of a file names in words, and whether the step is soft. name is "" if it names none.
func UsedGroup(in, text string) (file, name string, soft bool) {
	it := &item{text: strings.TrimSpace(text)}
	if it.readWords(); it.use != "" {
		file, name, _ = strings.Cut((&source{path: in}).reference(it.use), "#")
	}
	return file, name, it.soft
}

func storedRows(rows []row) (all []*gatewayv1.DataRow) {
	for _, r := range rows {
		all = append(all, &gatewayv1.DataRow{Values: r.values, Number: uint32(r.number)})
	}
	return all
}

// ExtractRows reads a CSV file that is not on disk.
func ExtractRows(path string, content []byte) ([]*gatewayv1.DataRow, error) {
	text, err := textOf(path, content)
	if err != nil {
		return nil, err
	}
	table, err := document.ParseCSV(path, text, maxRows)
	if err != nil {
		return nil, err
	}
	rows, err := csvRows(path, table)
	return storedRows(rows), err
}

// ExtractGlossary reads the glossary of a settings file that is not on disk, and has no other key.
func ExtractGlossary(content []byte) (g *Glossary, err error) {
	top, err := document.Parse(SettingsFile, content)
	if top == nil {
		return nil, err
	}
	err = document.File(SettingsFile).Fields(top, "the settings that a server keeps", readers{"glossary": func(node *document.Node) (err error) {
		g, err = ReadGlossary(SettingsFile, node)
		return err
	}})
	return g, err
}
