package flow

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// maxFileSteps bounds a file's steps, which YAML aliases could multiply past its size.
const maxFileSteps = 100_000

const example = `[{"name": "Home", "steps": ["Navigate to /", "Verify 'Welcome' is shown"]}]`

var screenshotPolicies = map[string]corev1.ScreenshotPolicy{
	"always":     corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ALWAYS,
	"on_failure": corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE,
	"never":      corev1.ScreenshotPolicy_SCREENSHOT_POLICY_NEVER,
}

type decoder struct {
	document.File
	steps int
}

func loadFile(path string) ([]*corev1.Flow, error) {
	top, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	if top == nil || document.IsList(top) && len(top.Content) == 0 {
		return nil, &document.Error{File: path, Line: 1, Problem: "the file has no flows", Fix: "write one like " + example}
	}
	items := []*document.Node{top}
	if document.IsList(top) {
		items = top.Content
	}
	d := &decoder{File: document.File(path)}
	var flows []*corev1.Flow
	for i, item := range items {
		f, err := d.flow(document.Resolve(item))
		if err != nil {
			return nil, err
		}
		if f.GetName() == "" {
			if f.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)); len(items) > 1 {
				f.Name += fmt.Sprintf(" %d", i+1)
			}
		}
		flows = append(flows, f)
	}
	return flows, nil
}

func (d *decoder) flow(node *document.Node) (*corev1.Flow, error) {
	f := &corev1.Flow{File: string(d.File), Line: uint32(node.Line)}
	var policy corev1.ScreenshotPolicy
	err := d.Fields(node, "a flow", map[string]func(*document.Node) error{
		"name":             d.text("name", &f.Name),
		"description":      d.text("description", new(string)),
		"base_url":         d.text("base_url", &f.BaseUrl),
		"success_criteria": d.text("success_criteria", &f.SuccessCriteria),
		"screenshot":       d.policy(&policy),
		"viewport":         func(n *document.Node) (err error) { f.Viewport, err = d.viewport(n); return err },
		"steps":            func(n *document.Node) (err error) { f.Steps, err = d.stepList(n); return err },
	})
	if err != nil {
		return nil, err
	}
	for _, step := range f.GetSteps() {
		if step.GetScreenshot() == corev1.ScreenshotPolicy_SCREENSHOT_POLICY_UNSPECIFIED {
			step.Screenshot = policy
		}
	}
	return f, Validate(f)
}

func (d *decoder) text(what string, into *string) func(*document.Node) error {
	return func(node *document.Node) error {
		text, err := d.Text(node, what)
		*into = strings.TrimSpace(text)
		return err
	}
}

func (d *decoder) policy(into *corev1.ScreenshotPolicy) func(*document.Node) error {
	return func(node *document.Node) error {
		var known bool
		if *into, known = policyNamed(node.Value); !known {
			return d.At(node, document.Suggest(node.Value, slices.Sorted(maps.Keys(screenshotPolicies))), "screenshot cannot be %q", node.Value)
		}
		return nil
	}
}

func policyNamed(name string) (corev1.ScreenshotPolicy, bool) {
	policy, known := screenshotPolicies[strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(name)))]
	return policy, known
}

func (d *decoder) viewport(node *document.Node) (*corev1.Viewport, error) {
	viewport := &corev1.Viewport{}
	side := func(what string, into *uint32) func(*document.Node) error {
		return func(n *document.Node) error {
			pixels, err := strconv.ParseFloat(strings.TrimSpace(n.Value), 64)
			if *into = uint32(pixels); err != nil || float64(*into) != pixels || !validSide(*into) {
				return d.At(n, viewportFix, "the viewport's %s cannot be %q", what, n.Value)
			}
			return nil
		}
	}
	err := d.Fields(node, "a viewport", map[string]func(*document.Node) error{
		"width": side("width", &viewport.Width), "height": side("height", &viewport.Height),
	})
	if err == nil && (viewport.GetWidth() == 0 || viewport.GetHeight() == 0) {
		err = d.At(node, viewportFix, "the viewport needs a width and a height")
	}
	return viewport, err
}

func (d *decoder) stepList(node *document.Node) ([]*corev1.Step, error) {
	if !document.IsList(node) {
		return nil, d.At(node, `write ["Navigate to /", "Click 'Sign in'"]`, "steps must be a list")
	}
	if d.steps += len(node.Content); d.steps > maxFileSteps {
		return nil, d.At(node, "split it into several", "the file has more than %d steps", maxFileSteps)
	}
	var steps []*corev1.Step
	for _, item := range node.Content {
		step, err := d.step(document.Resolve(item))
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (d *decoder) step(node *document.Node) (*corev1.Step, error) {
	step := &corev1.Step{Line: uint32(node.Line)}
	if !document.IsObject(node) {
		if node.Tag == "!!float" || node.Tag == "!!int" || node.Tag == "!!bool" {
			return nil, d.At(node, "write what to do or check, in words", "a step must be text, not %s", node.Value)
		}
		return step, d.text("a step", &step.Text)(node)
	}
	// YAML reads the step "Verify: the page loads" as a key and a value.
	if len(node.Content) == 2 && node.Style == 0 && node.Content[0].Value != "text" {
		key, value := node.Content[0], document.Resolve(node.Content[1])
		if _, isPolicy := policyNamed(value.Value); key.Value != "screenshot" || !isPolicy {
			text, err := d.Text(value, "a step")
			// In "Verify: 'Saved'" the quotes are the author's, not YAML's.
			if value.Style == yaml.SingleQuotedStyle || value.Style == yaml.DoubleQuotedStyle && !strings.ContainsAny(text, `'"`) {
				text = `"` + text + `"`
			}
			step.Text = strings.TrimSpace(key.Value + ": " + text)
			return step, err
		}
	}
	return step, d.Fields(node, "a step", map[string]func(*document.Node) error{
		"text": d.text("text", &step.Text), "screenshot": d.policy(&step.Screenshot),
	})
}
