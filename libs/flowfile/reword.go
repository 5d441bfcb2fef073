package flowfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/qamesh/qamesh/libs/document"
)

// stepLine splits a line into what marks it as a step, the step, and any comment.
var stepLine = regexp.MustCompile(`^(\s*(?:(?:[-*+•]|\d+[.)]|(?i:step) *\d+[.):]?) +(?:\[[ xX]\] +)?(?:text: +)?|(?:Given|When|Then|And|But) +|text: +)?(?i:soft(?: check)? *: *)?)(.*?)(\s+#\s.*|\s*<!--.*-->\s*|\s*)$`)

// Reword replaces the step that says old, on that line of a file, and changes nothing else. Each way of writing
// it is read back before the file is touched, so it is written only if it comes out as that one step.
func Reword(path string, line int, old, text string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return document.FileError(path, err)
	}
	want, err := wording(path)
	if err != nil {
		return err
	}
	at := slices.Index(want, fmt.Sprint(line, ": ", old))
	lines := bytes.SplitAfter(content, []byte("\n"))
	if at < 0 || line > len(lines) || slices.Contains(want[at+1:], want[at]) {
		return &document.Error{File: path, Line: line, Problem: "the step is no longer on this line, or is on it twice", Fix: "change it in an editor"}
	}
	trial, err := os.MkdirTemp("", "qamesh-reword-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(trial)
	trial = filepath.Join(trial, filepath.Base(path))
	for _, rewritten := range rewritings(string(lines[line-1]), old, text) {
		changed := bytes.Join(slices.Concat(lines[:line-1], [][]byte{[]byte(rewritten)}, lines[line:]), nil)
		if err := os.WriteFile(trial, changed, 0o600); err != nil {
			return err
		}
		// Gherkin keeps its keyword.
		keyword := gherkinKeyword.FindString(old)
		if got, err := wording(trial); err == nil && len(got) == len(want) && slices.Equal(slices.Delete(slices.Clone(got), at, at+1), slices.Delete(slices.Clone(want), at, at+1)) &&
			(got[at] == fmt.Sprint(line, ": ", text) || got[at] == fmt.Sprint(line, ": ", keyword, text)) {
			if path, err = filepath.EvalSymlinks(path); err != nil {
				return err
			}
			return maybe.WriteFile(path, changed, 0o600) // It keeps its mode.
		}
	}
	return &document.Error{File: path, Line: line, Problem: "the step is not written on this line alone, or the file is not UTF-8", Fix: "change it in an editor"}
}

var gherkinKeyword = regexp.MustCompile(`^(?:Given|When|Then|And|But) +`)

func rewritings(line, old, text string) (all []string) {
	quote := func(text string) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text) // Any string can be encoded.
		return strings.TrimSpace(out.String())
	}
	body := strings.TrimRight(line, "\r\n")
	parts := stepLine.FindStringSubmatch(body)
	all = []string{strings.Replace(line, quote(old), quote(text), 1)}
	if parts != nil {
		label := softLabel.FindString(strings.TrimLeft(parts[1], " \t-"))
		all = append(all, parts[1]+text+parts[3]+line[len(body):], strings.TrimSuffix(parts[1], label)+quote(label+text)+parts[3]+line[len(body):])
	}
	for _, written := range []string{"'" + strings.ReplaceAll(old, "'", "''") + "'", old} {
		all = append(all, strings.Replace(line, written, text, 1), strings.Replace(line, written, quote(text), 1))
	}
	return slices.DeleteFunc(all, func(each string) bool { return each == line })
}

// wording lists a file's steps as they are written, each once and with its line.
func wording(path string) (all []string, err error) {
	src, seen := read(path), map[string]bool{}
	if filepath.Base(path) == SettingsFile {
		return nil, errors.New("the step is the glossary's: change it in " + SettingsFile)
	}
	var lists [][]*item
	for _, d := range src.drafts {
		lists = append(lists, d.each.before, d.own.before, d.steps, d.own.after, d.each.after)
	}
	for _, hook := range []*fileHook{src.setup, src.cleanup} {
		if hook != nil {
			lists = append(lists, hook.steps)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(src.groups)) {
		lists = append(lists, src.groups[name].steps)
	}
	for len(lists) > 0 {
		// Flows may share a list; one that says the same twice on a line still has both.
		var own []string
		for _, it := range lists[0] {
			if said := fmt.Sprint(it.line, ": ", it.text, it.use, it.condition, it.until); !seen[said] {
				own, lists = append(own, said, fmt.Sprint(it.soft, it.policy)), append(lists, it.steps, it.otherwise)
			}
		}
		for _, said := range own {
			seen[said] = true
		}
		all, lists = append(all, own...), lists[1:]
	}
	return all, src.err
}
