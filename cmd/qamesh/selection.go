package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
)

// selectFlows loads the flows at paths and applies --grep, --tag and
// --skip-tag. A flow brings its login, whatever those say of it.
func (f *runFlags) selectFlows(paths []string, notices io.Writer) (flowfile.Suite, error) {
	suite, err := flowfile.Load(paths, []string{f.json, f.junit, f.lock, f.dataDir})
	for _, notice := range suite.Notices {
		fmt.Fprintln(notices, "qamesh:", report.Harmless(notice))
	}
	if err != nil {
		return suite, err
	}
	wanted, unwanted := flowfile.SplitTags(strings.Join(f.tags, ",")), flowfile.SplitTags(strings.Join(f.skipTags, ","))
	named, listed := 0, map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		if strings.Contains(strings.ToLower(flow.Expand(each.GetName(), each.GetRow())), strings.ToLower(f.grep)) {
			named++
			listed[each] = (wanted == nil || hasTag(each, wanted...)) && !hasTag(each, unwanted...)
		}
	}
	all, where := suite.Flows, strings.Join(paths, ", ")
	if named == 0 {
		return suite, fmt.Errorf("no flow selected: of the %d in %s, none has %q in its name\n  Try: correct --grep, or leave it out", len(all), where, f.grep)
	}
	if suite.Flows = withLogins(suite, listed); len(suite.Flows) == 0 {
		return suite, fmt.Errorf("no flow selected: --tag and --skip-tag leave none of the %d in %s\n  Try: correct them; the flows' tags are: %s", named, where, tagsOf(all))
	}
	for _, tag := range wanted {
		if !slices.ContainsFunc(all, func(each *corev1.Flow) bool { return hasTag(each, tag) }) {
			fmt.Fprintf(notices, "qamesh: no flow has the tag %q\n", tag)
		}
	}
	return suite, nil
}

// withLogins returns the selected flows in order. A login that is not among
// them stands before the first flow that needs it.
func withLogins(suite flowfile.Suite, selected map[*corev1.Flow]bool) []*corev1.Flow {
	var flows []*corev1.Flow
	added := map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		if !selected[each] {
			continue
		}
		if login := suite.Logins[each]; login != nil && !selected[login] && !added[login] {
			flows, added[login] = append(flows, login), true
		}
		flows = append(flows, each)
	}
	return flows
}

func hasTag(f *corev1.Flow, tags ...string) bool {
	return slices.ContainsFunc(f.GetTags(), func(own string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, own) })
	})
}

func tagsOf(flows []*corev1.Flow) string {
	var tags []string
	for _, each := range flows {
		tags = append(tags, each.GetTags()...)
	}
	if slices.Sort(tags); tags == nil {
		return "none"
	}
	return report.Harmless(strings.Join(slices.Compact(tags), ", "))
}
