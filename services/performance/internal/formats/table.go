package formats

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// A table is a CSV file, at one of its rows.
type table struct {
	in    *input
	comma rune
	// columns are in lower case. headed is set if the file names them.
	columns []string
	headed  bool
	cells   []string
	// err is the first fault of the current row.
	err error
}

var nanoseconds = regexp.MustCompile(`^\d{19}$`)

func recognizeTable(head string) (format, error) {
	for _, comma := range ",;\t|" {
		rows := csv.NewReader(strings.NewReader(head))
		rows.Comma, rows.LazyQuotes = comma, true
		first, _ := rows.Read()
		for i, cell := range first {
			first[i] = strings.ToLower(strings.TrimSpace(cell))
		}
		has := func(names ...string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(first, name) })
		}
		as := func(tool, name string, read func(*table, *measure.Run) error, columns ...string) (format, error) {
			t := &table{comma: comma, columns: first, headed: columns == nil}
			copy(t.columns, columns)
			return format{tool, name, func(in *input, run *measure.Run) error { t.in = in; return read(t, run) }}, nil
		}
		switch {
		case has("metric_name", "metric_value"):
			return as("k6", "CSV log", readK6CSV)
		case has("elapsed", "label") || has("elapsed", "timestamp"):
			return as("JMeter", "CSV log", readJMeterCSV)
		case has("name", "timestamp", "total request count"):
			return as("Locust", "history", readLocustHistory)
		case has("name", "request count") || has("name", "# requests"):
			return as("Locust", "statistics", readLocustStats)
		case has("name", "error", "occurrences"):
			return as("Locust", "failures", readLocustFailures)
		case has("count", "message", "traceback"):
			return as("Locust", "exceptions", readLocustExceptions)
		case len(first) > 7 && (first[7] == "true" || first[7] == "false"):
			return as("JMeter", "CSV log with no header", readJMeterCSV, jmeterColumns...)
		case len(first) > 5 && nanoseconds.MatchString(first[0]):
			return as("vegeta", "CSV results", readVegetaCSV, vegetaColumns...)
		}
	}
	return format{}, errUnknown
}

// rows stops at each row but blank ones and headers, which come again where files were joined.
func (t *table) rows(each func() error) error {
	rows := csv.NewReader(t.in)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = t.comma, -1, true
	for {
		t.in.nextRecord()
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if fault, is := errors.AsType[*csv.ParseError](err); is {
			return t.fault(rows, fault.StartLine, fault.Err)
		} else if err != nil {
			return err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if slices.Max(cells) == "" || t.headed && slices.EqualFunc(cells, t.columns, strings.EqualFold) {
			continue
		}
		line, _ := rows.FieldPos(0)
		if t.cells = cells; len(cells) != len(t.columns) {
			return t.fault(rows, line, fmt.Errorf("it has %d columns, and the first line has %d", len(cells), len(t.columns)))
		} else if err := each(); err != nil || t.err != nil {
			return fmt.Errorf("line %d: %w", line, cmp.Or(t.err, err))
		}
	}
}

// fault takes a misshapen last row for a cut.
func (t *table) fault(rows *csv.Reader, line int, err error) error {
	if _, next := rows.Read(); errors.Is(next, io.EOF) {
		return fmt.Errorf("line %d: %w, so it seems that %w", line, err, errCut)
	}
	return fmt.Errorf("line %d: %w", line, err)
}

// text returns the cell of the first of these columns that the file has.
func (t *table) text(names ...string) string {
	for _, name := range names {
		if i := slices.Index(t.columns, name); i >= 0 {
			return t.cells[i]
		}
	}
	return ""
}

// number fails the row unless the cell holds one.
func (t *table) number(names ...string) float64 {
	value, err := amount(names[0], t.text(names...))
	t.err = cmp.Or(t.err, err)
	return value
}
