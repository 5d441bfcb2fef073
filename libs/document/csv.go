package document

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A Row is one record of a table.
type Row struct {
	Line  int
	Cells []string
}

const separators = ",;\t|"

var (
	// Excel reads, and some exports write, a first line that names the separator.
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t ]*\r?\n`)
	firstRecord   = regexp.MustCompile(`(?m)^.*[^\s,;|"].*$`)
	quotedCell    = regexp.MustCompile(`"[^"]*"`)
)

// ReadCSV returns a file's header and then its other rows, less blank ones.
// It stops with an error at more than most rows below the header. No error
// quotes a cell, which may be a password.
func ReadCSV(path string, most int) ([]Row, error) {
	data, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return ParseCSV(path, data, most)
}

// ParseCSV is ReadCSV for a file's text.
func ParseCSV(path string, data []byte, most int) ([]Row, error) {
	text, separator, err := findSeparator(path, string(data))
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	lines := strings.Split(text, "\n")
	var rows []Row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, &Error{File: path, Line: bad.StartLine, Problem: "not valid CSV: " + bad.Err.Error(), Fix: `put the whole cell in double quotes, and write a " inside it as ""`}
		} else if err != nil {
			return nil, &Error{File: path, Line: 1, Problem: "not valid CSV: " + err.Error()}
		}
		for i := range cells {
			// Spaces pad a cell, unless it is in quotes.
			if line, column := reader.FieldPos(i); line > len(lines) || !strings.HasPrefix(lines[line-1][min(column-1, len(lines[line-1])):], `"`) {
				cells[i] = strings.TrimSpace(cells[i])
			}
		}
		if strings.Join(cells, "") == "" {
			continue
		}
		line, _ := reader.FieldPos(0)
		if len(rows) > most {
			return nil, &Error{File: path, Line: line, Problem: fmt.Sprintf("the table has more than %d rows", most), Fix: "split it into several"}
		}
		rows = append(rows, Row{Line: line, Cells: cells})
	}
}

// findSeparator takes it from a sep= line, which it blanks, or else from the header.
func findSeparator(path, text string) (string, rune, error) {
	if named := separatorLine.FindStringSubmatch(text); named != nil {
		return "\n" + text[len(named[0]):], []rune(named[1])[0], nil
	}
	at := firstRecord.FindStringIndex(text)
	if at == nil {
		return "", ',', nil
	}
	header := strings.TrimRight(quotedCell.ReplaceAllString(text[at[0]:at[1]], "x"), "\r")
	fault := &Error{File: path, Line: 1 + strings.Count(text[:at[0]], "\n")}
	if strings.Contains(header, "\r") {
		fault.Problem, fault.Fix = "the lines end in a bare carriage return", `save it as "CSV UTF-8", not "CSV (Macintosh)"`
		return "", 0, fault
	}
	var found []rune
	for _, separator := range separators {
		if strings.ContainsRune(header, separator) {
			found = append(found, separator)
		}
	}
	if len(found) > 1 {
		fault.Problem, fault.Fix = fmt.Sprintf("the header has both %q and %q, so its separator is unclear", found[0], found[1]), "add a first line such as sep=;"
		return "", 0, fault
	}
	return text, append(found, ',')[0], nil
}
