package portal

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

var profiles = &shelf[*gatewayv1.DataProfile]{
	screen: "data", noun: "data profile", icon: "table", purpose: "A data profile is a table. A test that uses it runs once for each row.",
	fields: func(*visit) kit.Fields { return kit.Fields{nameField} },
	form: func(_ *visit, p *gatewayv1.DataProfile, fields kit.Fields) templ.Component {
		return templ.Join(fields.Show(p), rowsEditor("Rows", p.GetRows()))
	},
	read: func(v *visit, p *gatewayv1.DataProfile) (err error) {
		p.Rows, err = changedRows(v.form, p.GetRows())
		return err
	},
	detail: func(p *gatewayv1.DataProfile) string { return strings.Join(columnsOf(p.GetRows()), ", ") },
	columns: func(*visit) []kit.Column[*gatewayv1.DataProfile] {
		return []kit.Column[*gatewayv1.DataProfile]{
			{Title: "Rows", Cell: func(p *gatewayv1.DataProfile) templ.Component { return kit.Text(fmt.Sprint(len(p.GetRows()))) }}, kit.Minor("File", (*gatewayv1.DataProfile).GetFile),
		}
	},
	filters: func(*visit) []kit.Filter { return []kit.Filter{{Name: "file", Label: "File"}} },
	allows:  func(q kit.Query, p *gatewayv1.DataProfile) bool { return strings.Contains(p.GetFile(), q.Get("file")) },
}

func columnsOf(rows []*gatewayv1.DataRow) []string {
	if len(rows) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(rows[0].GetValues()))
}

// cellsOf has them in the order of columnsOf.
func cellsOf(rows []*gatewayv1.DataRow) (cells [][]string) {
	columns := columnsOf(rows)
	for _, r := range rows {
		line := make([]string, len(columns))
		for i, name := range columns {
			line[i] = r.GetValues()[name]
		}
		cells = append(cells, line)
	}
	return cells
}

var needsQuotes = regexp.MustCompile(`^[\s\pZ]|[\s\pZ]$|^$|[",;|\t\r\n]`)

// writeRows returns CSV, with no more quotes than it needs.
func writeRows(rows []*gatewayv1.DataRow) string {
	lines := []string{strings.Join(columnsOf(rows), ", ")}
	for _, cells := range cellsOf(rows) {
		for i, cell := range cells {
			if needsQuotes.MatchString(cell) {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		lines = append(lines, strings.Join(cells, ", "))
	}
	return strings.Join(lines, "\n")
}

func readRows(text string) ([]*gatewayv1.DataRow, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	rows, err := flowfile.ExtractRows("rows", []byte(text))
	if err != nil {
		return nil, call.Invalid("rows", "%s", strings.TrimPrefix(strings.Replace(err.Error(), "rows:", "line ", 1), "line  "))
	}
	return rows, nil
}

// changedRows keeps the old, with their numbers, if the text is as it was.
func changedRows(form kit.Form, old []*gatewayv1.DataRow) ([]*gatewayv1.DataRow, error) {
	if form.Get("rows") == writeRows(old) {
		return old, nil
	}
	return readRows(form.Get("rows"))
}

func preview(rows []*gatewayv1.DataRow) templ.Component {
	const most = 20
	var header []string
	for _, name := range columnsOf(rows) {
		header = append(header, "${"+name+"}")
	}
	return templ.Join(kit.Grid("The rows as they are read", header, cellsOf(rows[:min(most, len(rows))])), kit.Text(when(len(rows) > most, fmt.Sprintf("These are the first %d of %d rows.", most, len(rows)))))
}
