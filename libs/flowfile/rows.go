package flowfile

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const maxRows = 1000

// A row gives a flow's variables their values for one run.
type row struct {
	// number counts from 1, below the header.
	number int
	values map[string]string
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_]+`)

// columnName turns the heading "First name" into the variable First_name.
func columnName(heading string) string {
	return strings.Join(strings.Fields(notInName.ReplaceAllString(norm.NFC.String(heading), " ")), "_")
}

// readRows reads a flow's data: a list of rows, or the name of a CSV file.
func (s *source) readRows(node *document.Node) ([]row, error) {
	if document.IsList(node) {
		return s.inlineRows(node)
	}
	if ext := extension(node.Value); ext != ".csv" && ext != ".tsv" && ext != ".txt" {
		return nil, s.fault(node.Line, `write "users.csv", or [{"plan": "Pro"}, {"plan": "Team"}]`, "data must be a CSV file or a list of rows")
	}
	path := beside(s.path, node.Value)
	if _, err := os.Stat(path); err != nil {
		return nil, s.missing(node.Line, path)
	}
	table, err := document.ReadCSV(path, maxRows)
	if err != nil {
		return nil, err
	}
	return csvRows(path, table)
}

func csvRows(path string, table []document.Row) ([]row, error) {
	if len(table) < 2 {
		return nil, &document.Error{File: path, Line: 1, Problem: "the table has no rows", Fix: "write a header that names the variables, and a row below it for each run"}
	}
	return (&source{path: path}).tableRows(table[0], table[1:])
}

func (s *source) inlineRows(list *document.Node) ([]row, error) {
	if len(list.Content) == 0 {
		return nil, s.fault(list.Line, "add a row for each run", "the table has no rows")
	}
	if len(list.Content) > maxRows {
		return nil, s.fault(list.Line, "split it into several", "the table has more than %d rows", maxRows)
	}
	d := &decoder{File: document.File(s.path), source: s}
	var rows []row
	for i, node := range list.Content {
		var cells []*corev1.FlowVariable
		if err := d.variables(document.Resolve(node), "a row", &cells); err != nil {
			return nil, err
		}
		r := row{number: i + 1, values: map[string]string{}}
		for _, cell := range cells {
			r.values[cell.GetName()] = cell.GetValue()
		}
		rows = append(rows, r)
		if want := slices.Sorted(maps.Keys(rows[0].values)); !slices.Equal(slices.Sorted(maps.Keys(r.values)), want) {
			return nil, s.fault(node.Line, "give each row: "+strings.Join(want, ", "), "row %d does not have the same names as the first", r.number)
		}
	}
	return rows, nil
}

// tableRows never quotes a cell: if the header is missing, even that may be a password.
func (s *source) tableRows(header document.Row, body []document.Row) ([]row, error) {
	const headerFix = "start the table with a header that names each column once: " + flow.NameRule
	if len(header.Cells) > flow.MaxVariables {
		return nil, s.fault(header.Line, "keep those that the steps use", "the table has more than %d columns", flow.MaxVariables)
	}
	var names []string
	for i, heading := range header.Cells {
		name := columnName(heading)
		if at := slices.Index(names, name); name != "" && at >= 0 {
			return nil, s.fault(header.Line, headerFix, "columns %d and %d have the same name", at+1, i+1)
		}
		if names = append(names, name); name != "" && !flow.IsVariableName(name) {
			return nil, s.fault(header.Line, headerFix, "the heading of column %d cannot be a variable's name", i+1)
		}
	}
	var rows []row
	for i, record := range body {
		if slices.Equal(record.Cells, header.Cells) {
			return nil, s.fault(record.Line, "remove this line", "the header is repeated here")
		}
		if rest := names[min(len(names), len(record.Cells)):]; strings.Join(rest, "") != "" {
			return nil, s.fault(record.Line, "give every row a cell for each column, and remove notes and totals", "the row has fewer cells than the header on line %d", header.Line)
		}
		r := row{number: i + 1, values: map[string]string{}}
		for column, cell := range record.Cells {
			switch {
			case strings.Contains(cell, "⟦"):
				return nil, s.fault(record.Line, "remove it", "column %d holds ⟦, which marks a secret", column+1)
			case column < len(names) && names[column] != "":
				r.values[names[column]] = cell
			case cell != "":
				return nil, s.fault(record.Line, "name the column, remove any title above the header, or quote a cell that holds the separator",
					"column %d has a value, but no name in the header on line %d", column+1, header.Line)
			}
		}
		rows = append(rows, r)
	}
	return rows, nil
}
