package flowfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

const maxTerms = 500

// Glossary is a team's own words for elements and for steps.
type Glossary struct {
	Targets grammar.Glossary
	source  *source
	steps   []phrase
}

// A phrase is a whole step that stands for a group. Its pattern has a subexpression for each parameter.
type phrase struct {
	pattern *regexp.Regexp
	*group
}

// ReadGlossary reads the entries of one in the file at path.
func ReadGlossary(path string, node *document.Node) (*Glossary, error) {
	d := &decoder{File: document.File(path), source: &source{path: path}}
	if !document.IsObject(node) || len(node.Content) > 2*maxTerms {
		return nil, d.At(node, "write: the basket: the link named Cart", "the glossary must be up to %d terms, each with its meaning", maxTerms)
	}
	g, lines := &Glossary{Targets: grammar.Glossary{}, source: d.source}, map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, err := g.add(d, pair[0], document.Resolve(pair[1]))
		if err != nil {
			return nil, err
		} else if line, twice := lines[key]; twice {
			return nil, d.At(pair[0], "keep one of them", "%q is given twice, here and on line %d", pair[0].Value, line)
		}
		lines[key] = pair[0].Line
	}
	return g, nil
}

// add returns what tells the entry from others.
func (g *Glossary) add(d *decoder, term, meaning *document.Node) (key string, err error) {
	if document.IsList(meaning) {
		p := phrase{group: &group{name: strings.TrimSpace(term.Value), line: term.Line, parameters: flow.Variables(term.Value)}}
		if err := d.stepList("steps", &p.steps, 0)(meaning); err != nil {
			return "", err
		}
		if p.pattern = phrasePattern(p.name); len(p.steps) == 0 || p.pattern == nil {
			return "", d.At(term, "write: empty the basket: [Click Cart, Click 'Remove all']", "%q needs words of its own, and steps", p.name)
		}
		g.steps = append(g.steps, p)
		return p.pattern.String(), nil
	}
	description, err := d.Text(meaning, "the meaning of "+term.Value)
	switch key = grammar.Term(term.Value); {
	case err != nil:
		return "", err
	case key == "" || flow.Variables(term.Value+description) != nil:
		return "", d.At(term, "use a few plain words, with no quotes or variables; for steps, give a list", "%q cannot be a term for an element", term.Value)
	case grammar.ReadTarget(description) == nil || isAction(description):
		return "", d.At(meaning, "describe an element, as in: the link named Cart; for steps, give a list", "the meaning of %q was not understood as an element", term.Value)
	}
	g.Targets[key] = description
	return key, nil
}

func isAction(text string) bool {
	found := grammar.Read([]string{text})[0].Instructions
	return len(found) > 0 && (found[0].GetInteract() != nil || found[0].GetNavigate() != nil) && !grammar.ReadTarget(text).GetQuoted() && grammar.ReadTarget(text).GetKindWord() == ""
}

// phrasePattern is nil for a phrase with no words. An argument is quoted text, or one word.
func phrasePattern(term string) *regexp.Regexp {
	var parts []string
	worded := false
	for word := range strings.FieldsSeq(strings.ToLower(strings.TrimRight(term, ".!"))) {
		if bare := strings.Trim(word, quoteMarks); len(flow.Variables(bare)) == 1 && strings.HasPrefix(bare, "${") && strings.HasSuffix(bare, "}") {
			parts = append(parts, `("[^"]*"|“[^”]*”|'[^']*'|‘[^’]*’|[^\s'"]+?)`)
		} else if worded = true; flow.Variables(word) != nil {
			return nil
		} else {
			parts = append(parts, regexp.QuoteMeta(word))
		}
	}
	if !worded {
		return nil
	}
	return regexp.MustCompile(`(?i)^(?:(?:given|when|then|and|but) +)?(?:I +)?` + strings.Join(parts, `[\s\x{a0}]+`) + `[.!]?$`)
}

// stepsFor returns nil for a step that is none of the glossary's.
func (g *Glossary) stepsFor(text string) (*group, []*corev1.FlowVariable) {
	for _, p := range g.steps {
		if found := p.pattern.FindStringSubmatch(text); found != nil {
			var arguments []*corev1.FlowVariable
			for i, name := range p.parameters {
				arguments = append(arguments, &corev1.FlowVariable{Name: name, Value: unquoted(found[i+1])})
			}
			return p.group, arguments
		}
	}
	return nil, nil
}

// usedIn leaves out the terms that a flow surely lacks, which would only make it larger.
func (g *Glossary) usedIn(f *corev1.Flow) (used map[string]string) {
	if len(g.Targets) == 0 {
		return nil
	}
	var text strings.Builder
	for _, template := range flow.Templates(f) {
		text.WriteString(strings.ToLower(*template) + "\n")
	}
	used = map[string]string{}
	for term, description := range g.Targets {
		if strings.Contains(text.String(), firstWord.FindString(term)) {
			used[term] = description
		}
	}
	return used
}

var firstWord = regexp.MustCompile(`^[\pL\pN]*`)

// Terms is nil for no glossary.
func (g *Glossary) Terms() grammar.Glossary {
	if g == nil {
		return nil
	}
	return g.Targets
}

// Step returns a line as a flow's step would be built from it, with any steps that it stands for. The glossary may be nil.
func (g *Glossary) Step(line string) (*corev1.Step, error) {
	e := &expansion{loader: newLoader(g), flow: &corev1.Flow{}}
	return e.step(&item{text: line}, setting{source: &source{}})
}
