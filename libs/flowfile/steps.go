package flowfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// An item is a step as it is written.
type item struct {
	line   int
	text   string
	policy corev1.ScreenshotPolicy
	soft   bool
	// use names a group, which gets arguments.
	use       string
	arguments []*corev1.FlowVariable
	// condition makes it a branch, and times a loop.
	condition, until string
	times            uint32
	steps, otherwise []*item
}

var screenshotPolicies = map[string]corev1.ScreenshotPolicy{
	"always":     corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ALWAYS,
	"on_failure": corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE,
	"never":      corev1.ScreenshotPolicy_SCREENSHOT_POLICY_NEVER,
}

// stepKinds gives, for the key that marks each kind of step, the keys that go with it.
var stepKinds = []struct {
	key    string
	others []string
}{
	{"use", []string{"with"}}, {"if", []string{"then", "else"}}, {"repeat", []string{"until", "steps"}}, {"text", []string{"steps"}},
}

// Formats that have no keys say these in words.
var (
	softLabel = regexp.MustCompile(`(?i)^(?:(?:given|when|then|and|but) +)?soft(?: check)? *: *`)
	useWords  = regexp.MustCompile(`(?i)^(?:(?:given|when|then|and|but) +)?(?:I +)?use the (?:step )?group +['"‘“` + "`" + `](.+)['"’”` + "`" + `] *(?:with)? *[.:]?$`)
)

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

// stepList reads steps that are inside depth blocks.
func (d *decoder) stepList(what string, into *[]*item, depth int) func(*document.Node) error {
	return func(node *document.Node) error {
		if !document.IsList(node) {
			return d.At(node, `write ["Navigate to /", "Click 'Sign in'"]`, "%s must be a list", what)
		}
		if depth > flow.MaxDepth {
			return d.At(node, "flatten them", "blocks and groups are nested more than %d deep", flow.MaxDepth)
		}
		if d.written += len(node.Content); d.written > maxFileSteps {
			return d.At(node, "split it into several", "the file has more than %d steps", maxFileSteps)
		}
		for _, each := range node.Content {
			step, err := d.step(document.Resolve(each), depth)
			if err != nil {
				return err
			}
			step.readWords()
			*into = append(*into, step)
		}
		return nil
	}
}

func (it *item) readWords() {
	if label := softLabel.FindString(it.text); label != "" {
		it.text, it.soft = it.text[len(label):], true
	}
	if used := useWords.FindStringSubmatch(it.text); used != nil && it.steps == nil {
		it.text, it.use = "", used[1]
	}
}

func (d *decoder) step(node *document.Node, depth int) (*item, error) {
	step := &item{line: node.Line}
	if !document.IsObject(node) {
		if node.Tag == "!!float" || node.Tag == "!!int" || node.Tag == "!!bool" {
			return nil, d.At(node, "write what to do or check, in words", "a step must be text, not %s", node.Value)
		}
		return step, d.text("a step", &step.text)(node)
	}
	keys := d.stepKeys(step, depth)
	// YAML reads the step "Verify: the page loads" as a key and a value.
	if len(node.Content) == 2 && node.Style == 0 {
		key, value := node.Content[0].Value, document.Resolve(node.Content[1])
		if _, isPolicy := policyNamed(value.Value); keys[key] == nil || key == "screenshot" && !isPolicy || key == "soft" && value.Tag != "!!bool" {
			return step, d.labelled(key, value, step)
		}
	}
	if err := d.Fields(node, "a step", keys); err != nil {
		return nil, err
	}
	return step, d.checkKind(node, step)
}

func (d *decoder) labelled(label string, value *document.Node, step *item) error {
	if document.IsList(value) || document.IsObject(value) {
		return d.At(value, "put the whole step in quotes, or write a block with if and then, or with repeat and steps", "a step must be text, not a list or an object")
	}
	text, err := d.Text(value, "a step")
	// In "Verify: 'Saved'" the quotes are the author's, not YAML's.
	quoted := value.Style == yaml.SingleQuotedStyle || value.Style == yaml.DoubleQuotedStyle && !strings.ContainsAny(text, `'"`)
	if quoted && !softLabel.MatchString(label+":") {
		text = `"` + text + `"`
	}
	step.text = strings.TrimSpace(label + ": " + text)
	return err
}

func (d *decoder) stepKeys(step *item, depth int) readers {
	return readers{
		"text": d.text("text", &step.text), "screenshot": d.policy(&step.policy),
		"use": d.text("use", &step.use), "with": func(n *document.Node) error { return d.variables(n, "with", &step.arguments) },
		"if": d.text("if", &step.condition), "then": d.stepList("then", &step.steps, depth+1), "else": d.stepList("else", &step.otherwise, depth+1),
		"until": d.text("until", &step.until), "steps": d.stepList("steps", &step.steps, depth+1),
		"repeat": func(n *document.Node) error {
			var whole bool
			if step.times, whole = wholeNumber(strings.TrimSuffix(n.Value, "times")); !whole || step.times < 1 || step.times > flow.MaxTurns {
				return d.At(n, fmt.Sprintf("give a whole number from 1 to %d, and any condition as until", flow.MaxTurns), "repeat cannot be %q", n.Value)
			}
			return nil
		},
		"soft": func(n *document.Node) error {
			if step.soft = strings.EqualFold(n.Value, "true"); !step.soft && !strings.EqualFold(n.Value, "false") {
				return d.At(n, "write true or false", "soft cannot be %q", n.Value)
			}
			return nil
		},
	}
}

// checkKind refuses a step with a key that would have no effect, or without one that it needs.
func (d *decoder) checkKind(node *document.Node, step *item) error {
	has := func(key string) bool { return document.Get(node, key) != nil }
	for _, kind := range stepKinds {
		if !has(kind.key) {
			continue
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if key := pair[0].Value; key != kind.key && key != "soft" && key != "screenshot" && !slices.Contains(kind.others, key) {
				return d.At(pair[0], fmt.Sprintf("%s goes with: %s", kind.key, strings.Join(kind.others, ", ")), "a step cannot have both %q and %q", kind.key, key)
			}
		}
		switch {
		case has("if") && step.condition == "", has("until") && step.until == "":
			return d.At(node, "write a check, such as: the 'Accept' button is shown", "the condition is empty")
		case has("if") && len(step.steps) == 0:
			return d.At(node, `add "then" with a list of steps`, "the if has no steps")
		case has("repeat") && step.times == 0:
			return d.At(node, "write repeat: 3", "the repeat has no count")
		case (has("repeat") || has("steps")) && len(step.steps) == 0:
			return d.At(node, `add "steps" with a list of steps`, "the block has no steps")
		}
		return nil
	}
	if has("until") {
		return d.At(node, `add "repeat" with the most turns that it may take`, "until needs a bound")
	}
	return d.At(node, "give it one of: text, use, if, repeat", "the step does not say what to do")
}
