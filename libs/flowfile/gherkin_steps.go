package flowfile

import (
	"fmt"
	"regexp"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/qamesh/qamesh/libs/document"
)

var (
	keywords = map[messages.StepKeywordType]string{
		messages.StepKeywordType_CONTEXT: "Given ", messages.StepKeywordType_ACTION: "When ", messages.StepKeywordType_OUTCOME: "Then ",
	}
	exampleSlot = regexp.MustCompile(`<[^<>]+>`)
	// bareSlot matches quotations too, so that a slot inside one is not found alone.
	bareSlot = regexp.MustCompile(quotation + `|<[^<>]+>`)
	count    = regexp.MustCompile(`^\d{1,4}$`)

	takesBody  = regexp.MustCompile(`(?i)\b(GET|POST|PUT|PATCH|DELETE)\b.*\b(JSON|body|payload)$`)
	following  = regexp.MustCompile(`(?i)\b(the following( text)?|this text)\b`)
	fillsForm  = regexp.MustCompile(`(?i)^(I |the user )?(fills?( in| out)?|enters?|completes?) (the following( details| fields| values)?|the (form|fields)( with( the following)?)?)$`)
	seesTexts  = regexp.MustCompile(`(?i)^(I |the user )?(should (not )?see|sees?)( the following( texts?)?)?$`)
	formHeader = regexp.MustCompile(`(?i)^(field|label|name|parameter)\|value$`)
)

// A scenarioWriter puts one scenario's steps into the form that YAML gives them.
type scenarioWriter struct {
	*source
	// example is nil outside an outline.
	example *row
	// variables gathers the texts that cannot stand between quotes.
	variables *document.Node
	// given is set while the steps set the scene.
	given bool
}

func (w *scenarioWriter) step(step *messages.Step) (*document.Node, error) {
	line := int(step.Location.Line)
	text, err := w.withExample(line, step.Text)
	if err != nil {
		return nil, err
	}
	// "Given I am on /cart" goes there, and so does an And that follows a Given.
	keyword, leads := keywords[step.KeywordType]
	if leads {
		w.given = step.KeywordType == messages.StepKeywordType_CONTEXT
	} else if keyword = "And "; w.given {
		keyword = "Given "
	}
	bare := strings.TrimRight(text, ": ")
	switch {
	case step.DataTable != nil:
		return w.withTable(line, keyword, bare, rowsOf(step.DataTable.Rows))
	case step.DocString == nil:
		return document.String(line, keyword+text), nil
	}
	content := w.withVariables(step.DocString.Content)
	if takesBody.MatchString(bare) {
		if !strings.HasPrefix(content, "{") && !strings.HasPrefix(content, "[") {
			return nil, w.fault(line, "send JSON, or put the text in the step: with the body 'text'", "the doc string of a request must be a JSON object or list")
		}
		return document.String(line, keyword+bare+" "+oneLine(content)), nil
	}
	if at := following.FindStringIndex(bare); at != nil {
		return document.String(line, keyword+bare[:at[0]]+w.quote(line, content)+bare[at[1]:]), nil
	}
	return nil, w.fault(line, `say where it goes: "I type the following into Notes", or "I send a POST request to /api with JSON"`, "the step does not use its doc string")
}

// withVariables turns each <column> into a variable, so that a cell is never read as wording.
func (w *scenarioWriter) withVariables(text string) string {
	return exampleSlot.ReplaceAllStringFunc(text, func(slot string) string {
		if _, known := w.cell(slot); known {
			return "${" + columnName(slot) + "}"
		}
		return slot
	})
}

func (w *scenarioWriter) cell(slot string) (value string, known bool) {
	if w.example != nil {
		value, known = w.example.values[columnName(slot)]
	}
	return value, known
}

// withExample also writes a small number out, since "there are <count> rows" needs one to be read.
func (w *scenarioWriter) withExample(line int, text string) (string, error) {
	if w.example == nil {
		return text, nil
	}
	var err error
	text = bareSlot.ReplaceAllStringFunc(text, func(found string) string {
		slot := exampleSlot.FindString(found)
		switch value, known := w.cell(slot); {
		case slot == found && count.MatchString(value):
			return value
		case !known && slot != "" && slot == strings.Trim(found, " "+quoteMarks):
			err = w.fault(line, "add the column, or correct the name", "the examples have no column for %s", slot)
		}
		return found
	})
	return w.withVariables(text), err
}

// quote returns what stands for a text in a step.
func (w *scenarioWriter) quote(line int, text string) string {
	if strings.ContainsAny(text, quoteMarks+"\n") || len(text) > 200 {
		name := fmt.Sprintf("text_%d", len(w.variables.Content)/2+1)
		document.Set(w.variables, name, document.String(line, text))
		text = "${" + name + "}"
	}
	return `"` + text + `"`
}

// withTable makes one step of a step and its table, with a step inside it for each row.
func (w *scenarioWriter) withTable(line int, keyword, text string, table []document.Row) (*document.Node, error) {
	if used := useWords.FindStringSubmatch(text); used != nil {
		arguments := document.Object(line)
		pairs, err := w.pairs(table)
		for _, pair := range pairs {
			document.Set(arguments, columnName(pair.Cells[0]), document.String(pair.Line, w.withVariables(pair.Cells[1])))
		}
		return document.Set(document.Set(document.Object(line), "use", document.String(line, used[1])), "with", arguments), err
	}
	steps := document.List(line)
	add := func(r document.Row, format string, cells ...string) {
		var quoted []any
		for _, cell := range cells {
			quoted = append(quoted, w.quote(r.Line, w.withVariables(cell)))
		}
		steps.Content = append(steps.Content, document.String(r.Line, fmt.Sprintf(format, quoted...)))
	}
	switch seen := seesTexts.FindStringSubmatch(text); {
	case fillsForm.MatchString(text):
		pairs, err := w.pairs(table)
		if err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			if pair.Cells[1] == "" {
				add(pair, "Clear the %s field", pair.Cells[0])
			} else {
				add(pair, "Fill in %s with %s", pair.Cells...)
			}
		}
	case seen != nil && len(table[0].Cells) == 1:
		for _, r := range table {
			add(r, "I should "+strings.ToLower(seen[3])+"see %s", r.Cells[0])
		}
	default:
		return nil, w.fault(line, `write "I fill in the following:" over fields and values, or "I should see the following:" over one column of texts`,
			"the step does not use its data table")
	}
	return document.Set(document.Set(document.Object(line), "text", document.String(line, keyword+text)), "steps", steps), nil
}

// pairs reads a table of names and values: two columns, or else two rows.
func (w *scenarioWriter) pairs(table []document.Row) ([]document.Row, error) {
	switch first := table[0]; {
	case len(first.Cells) == 2 && formHeader.MatchString(strings.Join(first.Cells, "|")):
		return table[1:], nil
	case len(first.Cells) == 2:
		return table, nil
	case len(table) != 2:
		return nil, w.fault(first.Line, "give it two columns: a name and its value on each row", "the table is not names with values")
	}
	var pairs []document.Row
	for i, name := range table[0].Cells {
		pairs = append(pairs, document.Row{Line: table[1].Line, Cells: []string{name, table[1].Cells[i]}})
	}
	return pairs, nil
}
