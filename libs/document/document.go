// Package document reads the JSON, YAML and CSV files that people write into
// values that know their line numbers, and words what is wrong with them.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that is read, in bytes.
const MaxSize = 4 << 20

// Node is a value in a document.
type Node = yaml.Node

// Error is a fault in a file, at a line if Line is not 0.
type Error struct {
	File    string
	Line    int
	Problem string
	// Fix says what to do about it; may be empty.
	Fix string
}

func (e *Error) Error() string {
	text := e.File
	if e.Line > 0 {
		text += fmt.Sprintf(":%d", e.Line)
	}
	if text += ": " + e.Problem; e.Fix != "" {
		text += "\n  Try: " + e.Fix
	}
	return text
}

// Read returns the top value of a file: nil if it has none. A name that ends
// in .json is read as JSON, any other as YAML.
func Read(path string) (*Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Read for a file's text.
func Parse(path string, text []byte) (*Node, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) {
		return nil, &Error{File: path, Line: 1, Problem: "the text is inside a Markdown code fence", Fix: "remove the ``` lines"}
	}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return parseJSON(path, text)
	}
	return ParseYAML(path, text)
}

// ReadText returns a file's text as UTF-8, with no byte-order mark.
func ReadText(path string) ([]byte, error) { return ReadTextUpTo(path, MaxSize) }

// ReadTextUpTo is ReadText for a file of up to that many bytes.
func ReadTextUpTo(path string, most int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer file.Close()
	return TextOf(path, file, most)
}

// TextOf is ReadTextUpTo for a file that is open, or is not on disk.
func TextOf(path string, file io.Reader, most int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(most)+1))
	if err != nil {
		return nil, FileError(path, err)
	}
	if len(text) > most {
		return nil, &Error{File: path, Problem: fmt.Sprintf("the file is larger than %d MiB", most>>20), Fix: "split it into several"}
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &Error{File: path, Line: i + 1, Problem: "the text is not UTF-8", Fix: "save the file as UTF-8"}
		}
	}
	return text, nil
}

// FileError words a failure to open or read path.
func FileError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &Error{File: path, Problem: "no such file or folder", Fix: "check the path; it is relative to the current folder"}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &Error{File: path, Problem: err.Error()}
}
