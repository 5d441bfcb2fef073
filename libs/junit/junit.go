// Package junit makes a verdict of the JUnit files that another test runner has written.
package junit

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

const largestFile, mostListed = 64 << 20, 200

var unrun = regexp.MustCompile(`(?i)^(not.?run|disabled|skip|suppressed|ignored|pending|untested)`)

// Survey returns when each file that fits a pattern was written.
func Survey(pattern string) map[string]time.Time {
	written := map[string]time.Time{}
	files, _ := doublestar.FilepathGlob(pattern) // A malformed one fits none.
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			written[file] = info.ModTime()
		}
	}
	return written
}

type problem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// A node is a suite, a list of them, or a case.
type node struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	Time    string    `xml:"time,attr"`
	Suites  []node    `xml:"testsuite"`
	Cases   []node    `xml:"testcase"`
	Failure []problem `xml:"failure"`
	Error   []problem `xml:"error"`
	Skipped []problem `xml:"skipped"`
	// GoogleTest and CTest may say only with these that a case did not run, or failed.
	Status string `xml:"status,attr"`
	Result string `xml:"result,attr"`
	// A suite that could not be loaded may have only these.
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

func (n node) results(show func(string) string) (all []*corev1.StepResult) {
	for _, suite := range n.Suites {
		all = append(all, suite.results(show)...)
	}
	for _, each := range n.Cases {
		all = append(all, each.result(show))
	}
	if len(n.Failure)+len(n.Error) == 0 && n.Failures+n.Errors > 0 && !slices.ContainsFunc(all, failed) {
		n.Error = []problem{{Message: "It counts failures or errors that it does not list."}}
	}
	if len(n.Failure)+len(n.Error) > 0 {
		all = append(all, n.result(show))
	}
	return all
}

func (n node) result(show func(string) string) *corev1.StepResult {
	seconds, _ := strconv.ParseFloat(n.Time, 64) // It may have none.
	result := &corev1.StepResult{Text: show(cmp.Or(strings.Trim(n.Class+" "+n.Name, " "), "A test")), Outcome: outcome.Pass(""), Duration: durationpb.New(time.Duration(seconds * 1e9))}
	if problems := slices.Concat(n.Failure, n.Error); problems != nil {
		result.Outcome = outcome.Fail("%s", show(cmp.Or(problems[0].Message, strings.TrimSpace(problems[0].Text), "It failed.")))
	} else if strings.HasPrefix(strings.ToLower(n.Status), "fail") {
		result.Outcome = outcome.Fail("It failed.")
	} else if n.Skipped != nil || unrun.MatchString(n.Status) || unrun.MatchString(n.Result) {
		result.Outcome.Status = corev1.Status_STATUS_SKIPPED
	}
	return result
}

func failed(r *corev1.StepResult) bool {
	return r.GetOutcome().GetStatus() == corev1.Status_STATUS_FAIL
}

func read(name string) (top node, err error) {
	file, err := os.Open(name)
	if err != nil {
		return top, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > largestFile {
		return top, cmp.Or(err, fmt.Errorf("it is larger than %d MiB", largestFile>>20))
	}
	decoder := xml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if strings.EqualFold(label, "utf-16") {
			return text, nil // Its byte order mark has seen to that.
		}
		return charset.NewReaderLabel(label, text)
	}
	// A file may be several reports, end to end.
	for err == nil {
		var next node
		if err = decoder.Decode(&next); err == nil {
			top.Suites = append(top.Suites, next)
		}
	}
	if broken, is := errors.AsType[*xml.SyntaxError](err); is {
		return top, fmt.Errorf("line %d is not well-formed XML", broken.Line) // Its message could quote a part of a secret.
	} else if !errors.Is(err, io.EOF) {
		return top, err
	} else if top.Suites == nil {
		return top, errors.New("it has no XML in it")
	}
	return top, nil
}

// Judge reads the files that have been written since before. It gives a pass only if the command's exit did, some case passed, and none failed.
// show readies each text of theirs for a result.
func Judge(pattern string, before map[string]time.Time, exit *corev1.Outcome, show func(string) string) (*corev1.Outcome, []*corev1.StepResult) {
	var all []*corev1.StepResult
	now := Survey(pattern)
	maps.DeleteFunc(now, func(file string, at time.Time) bool { return at.Equal(before[file]) })
	if len(now) == 0 {
		return outcome.Error("The command did not write %s. %s", filepath.Base(pattern), exit.GetDetail()), nil
	}
	for _, file := range slices.Sorted(maps.Keys(now)) {
		top, err := read(file)
		if err != nil {
			return outcome.Error("%s could not be read as JUnit: %s. %s", filepath.Base(file), show(err.Error()), exit.GetDetail()), nil
		}
		all = append(all, top.results(show)...)
	}
	failures := slices.DeleteFunc(slices.Clone(all), func(r *corev1.StepResult) bool { return !failed(r) })
	passes := len(slices.DeleteFunc(slices.Clone(all), func(r *corev1.StepResult) bool { return !outcome.Passed(r.GetOutcome()) }))
	listed := all
	if len(all) > mostListed {
		listed = failures[:min(len(failures), mostListed)]
	}
	switch {
	case len(failures) > 0:
		return outcome.Fail("%d of %d tests failed. The first is %s: %s", len(failures), len(all), failures[0].GetText(), failures[0].GetOutcome().GetDetail()), listed
	case !outcome.Passed(exit):
		return exit, listed
	case passes == 0:
		return outcome.Error("The command ran no test: its JUnit file has %d, and none that was not skipped.", len(all)), listed
	}
	return outcome.Pass("%d of %d tests passed, and %d were skipped.", passes, len(all), len(all)-passes), listed
}
