package portal

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A reading is what the editor shows under a row.
type reading struct {
	Class string `json:"class"`
	// In each line, every second part describes an element.
	Lines [][]string `json:"lines"`
}

const criteriaList = "success_criteria"

// check answers each pause in the typing.
func check(v *visit) (reply, error) {
	answer, req := reply{Readings: map[string][]reading{}}, &gatewayv1.CheckStepsRequest{}
	var places []*reading
	for _, list := range []string{"before", "steps", criteriaList, "after"} {
		rows := rowsOf(v.form, list)
		if list == criteriaList {
			rows = []row{{kind: ifRow, text: strings.TrimSpace(v.form.Get(list))}}
		}
		answer.Readings[list] = slices.Repeat([]reading{{Lines: [][]string{}}}, len(rows))
		for i, r := range rows {
			if r.text != "" && r.kind != sectionRow {
				req.Steps, places = append(req.Steps, &gatewayv1.StepToCheck{Text: r.text, Condition: r.kind != plainRow}), append(places, &answer.Readings[list][i])
			}
		}
	}
	got, err := v.api.CheckSteps(v.ctx, req)
	rows, fault := readRows(v.form.Get("rows"))
	known := columnsOf(rows)
	for i, each := range got.GetReadings() {
		*places[i], known = readingOf(each, got.GetHasModel()), append(known, each.GetDefines()...)
		// A group's variables may be those of the test that uses it.
		for _, name := range flow.Variables(req.GetSteps()[i].GetText()) {
			if v.form.Has("variables") && each.GetUnderstood() && !slices.Contains(known, name) && !v.gives(name) {
				places[i].Class, places[i].Lines = "warn", append(places[i].Lines, []string{"Nothing here gives ${" + name + "} a value. Add it under Variables and data, or to an environment."})
			}
		}
	}
	if fault != nil {
		answer.show = kit.Note("bad problem", complaint(status.Convert(fault)).Message)
	} else if rows != nil {
		answer.show = preview(rows)
	}
	return answer, err
}

// gives is true if the test's variables, its data profile or any environment has a name.
func (v *visit) gives(name string) bool {
	own, _ := kit.ReadPairs(v.form.Get("variables")) // Saving says what is wrong with them.
	if slices.ContainsFunc(own, func(pair *corev1.FlowVariable) bool { return pair.GetName() == name }) {
		return true
	}
	for _, e := range every[*gatewayv1.Environment](v) {
		if slices.ContainsFunc(e.GetParameters(), func(p *gatewayv1.Parameter) bool { return p.GetName() == name }) {
			return true
		}
	}
	return v.form.Get("data_profile_id") != "" && slices.ContainsFunc(every[*gatewayv1.DataProfile](v), func(p *gatewayv1.DataProfile) bool {
		return p.GetId() == v.form.Get("data_profile_id") && slices.Contains(columnsOf(p.GetRows()), name)
	})
}

func readingOf(r *gatewayv1.StepReading, hasModel bool) reading {
	switch {
	case !r.GetUnderstood() && hasModel:
		return reading{"warn", [][]string{{"The rules do not understand this, so a model will be asked."}, {"To do without, try: " + r.GetAdvice()}}}
	case !r.GetUnderstood():
		return reading{"bad", [][]string{{r.GetProblem()}, {"Try: " + r.GetAdvice()}}}
	}
	shown := reading{Class: "good"}
	for _, line := range r.GetMeaning() {
		shown.Lines = append(shown.Lines, partsOf(kit.Capital(line)))
	}
	if r.GetHasPassword() {
		shown.Class, shown.Lines = "warn", append(shown.Lines, []string{"The password is stored with the test. To avoid that, keep it in an environment and write ${PASSWORD}."})
	}
	return shown
}

var meaningToken = regexp.MustCompile(`"(\\.|[^"\\])*"|[\[\]]|[^"\[\]]+|"`)

// partsOf parts a meaning at the brackets around its elements, and drops the brackets.
func partsOf(meaning string) []string {
	parts, depth := []string{""}, 0
	for _, token := range meaningToken.FindAllString(meaning, -1) {
		switch was := depth; {
		case token == "[", token == "]" && depth > 0:
			if depth += map[string]int{"[": 1, "]": -1}[token]; min(was, depth) == 0 {
				parts = append(parts, "")
			}
		default:
			parts[len(parts)-1] += token
		}
	}
	return parts
}
