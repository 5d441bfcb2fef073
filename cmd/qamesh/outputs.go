package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/qamesh/qamesh/libs/flowfile"
	"github.com/qamesh/qamesh/libs/report"
)

// An output is a report file that was asked for.
type output struct {
	flag, path string
	write      func(io.Writer, []report.Flow) error
}

func (f *runFlags) outputs() []output {
	html := func(w io.Writer, results []report.Flow) error {
		dir, err := filepath.Abs(filepath.Dir(f.html))
		if err != nil {
			return err
		}
		return report.WriteHTML(w, dir, results)
	}
	all := []output{{"--json", f.json, report.WriteJSON}, {"--junit", f.junit, report.WriteJUnit}, {"--html", f.html, html}, {"--save-flows", f.saveFlows, f.writeSpelled}}
	if f.auditing {
		all[0].write = report.WriteAudit
	}
	return slices.DeleteFunc(all, func(o output) bool { return o.path == "" })
}

// checkOutputs makes sure now that each file can be written, not after the run.
// It leaves none there, so that an earlier run's pass cannot be taken for this one's.
func checkOutputs(outputs []output) error {
	for i, o := range outputs {
		if flowfile.Holds(o.path) {
			return fmt.Errorf("%s %s would overwrite a flow file\n  Try: name another file", o.flag, o.path)
		}
		if info, err := os.Lstat(o.path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			continue // A pipe, a device or a link is opened only once.
		}
		if err := o.save(func(io.Writer) error { return nil }); err != nil {
			return err
		}
		defer os.Remove(o.path)
		if at := slices.IndexFunc(outputs[:i], func(earlier output) bool { return sameFile(earlier.path, o.path) }); at >= 0 {
			return fmt.Errorf("%s and %s name the same file\n  Try: give each its own", outputs[at].flag, o.flag)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

func writeOutputs(outputs []output, results []report.Flow) error {
	var errs []error
	for _, o := range outputs {
		errs = append(errs, o.save(func(w io.Writer) error { return o.write(w, results) }))
	}
	return errors.Join(errs...)
}

func (o output) save(write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(o.path), 0o755); err != nil {
		return fmt.Errorf("%s: %w", o.flag, err)
	}
	file, err := os.Create(o.path)
	if err != nil {
		return fmt.Errorf("%s: %w", o.flag, err)
	}
	buffer := bufio.NewWriter(file)
	if err := errors.Join(write(buffer), buffer.Flush(), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", o.flag, err)
	}
	return nil
}

func announceOutputs(w io.Writer, outputs []output) {
	for _, o := range outputs {
		if o.flag == "--html" {
			fmt.Fprintln(w, "Report:", o.path)
		}
	}
}
