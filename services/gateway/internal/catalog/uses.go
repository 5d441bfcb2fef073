package catalog

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A use is a field of one definition that names another, of the same kind as of.
type use struct {
	field string
	id    *string
	of    Definition
}

func usesOf(d Definition) (uses []use) {
	add := func(field string, of Definition, ids []string) {
		for i := range ids {
			uses = append(uses, use{fmt.Sprintf("%s[%d]", field, i), &ids[i], of})
		}
	}
	switch d := d.(type) {
	case *gatewayv1.TestCase:
		uses = slices.Concat(groupsIn("before", d.GetBefore()), groupsIn("steps", d.GetSteps()), groupsIn("after", d.GetAfter()))
		if d.GetDataProfileId() != "" {
			uses = append(uses, use{"data_profile_id", &d.DataProfileId, &gatewayv1.DataProfile{}})
		}
		if d.GetLogin().GetTestCaseId() != "" {
			uses = append(uses, use{"login.test_case_id", &d.Login.TestCaseId, d})
		}
	case *gatewayv1.StepGroup:
		uses = groupsIn("steps", d.GetSteps())
	case *gatewayv1.Suite:
		add("test_case_ids", &gatewayv1.TestCase{}, d.GetTestCaseIds())
	case *gatewayv1.Plan:
		add("suite_ids", &gatewayv1.Suite{}, d.GetSuiteIds())
		add("environment_ids", &gatewayv1.Environment{}, d.GetEnvironmentIds())
	case *gatewayv1.Schedule:
		uses = []use{{"plan_id", &d.PlanId, &gatewayv1.Plan{}}}
	}
	return uses
}

func groupsIn(field string, steps []*gatewayv1.Step) (uses []use) {
	for at, step := range within(steps) {
		if step.GetGroupId() != "" {
			uses = append(uses, use{fmt.Sprintf("%s[%d].group_id", field, at), &step.GroupId, &gatewayv1.StepGroup{}})
		}
	}
	return uses
}

// within yields steps at any depth, each with the index of the one at the top that it is in.
func within(steps []*gatewayv1.Step) iter.Seq2[int, *gatewayv1.Step] {
	return func(yield func(int, *gatewayv1.Step) bool) {
		for at, top := range steps {
			for rest := []*gatewayv1.Step{top}; len(rest) > 0; {
				step := rest[0]
				if rest = append(rest[1:], slices.Concat(step.GetThen(), step.GetElse(), step.GetSteps())...); !yield(at, step) {
					return
				}
			}
		}
	}
}

// checkUses refuses a definition, in that field of a request, that names what the workspace does not have.
func checkUses(tx records.Tx, field string, d Definition) error {
	checked := map[string]bool{}
	for _, u := range usesOf(d) {
		if key := kindOf(u.of) + *u.id; !checked[key] {
			checked[key] = true
			known, err := records.Value[bool](tx, `SELECT EXISTS (SELECT 1 FROM definitions WHERE id = $1 AND workspace = $2 AND kind = $3)`, *u.id, workspace(tx), kindOf(u.of))
			if err != nil || !known {
				return cmp.Or(err, call.Invalid(field+"."+u.field, "there is no %s %.100q", spelled(kindOf(u.of), " "), *u.id))
			}
		}
	}
	return nil
}

// linkGroups gives an id to each step that names a group in words: that of the group in that file or, failing that, of the only one with that name.
func linkGroups(tx records.Tx, field, file string, steps ...[]*gatewayv1.Step) error {
	for _, step := range within(slices.Concat(steps...)) {
		in, name, soft := flowfile.UsedGroup(file, step.GetText())
		if name == "" || len(step.GetSteps()) > 0 {
			continue
		}
		named, err := records.Messages[*gatewayv1.StepGroup](tx, `SELECT body FROM definitions WHERE workspace = $1 AND kind = 'StepGroup' AND name = $2 AND (file = $3 OR $4) ORDER BY file <> $3`,
			workspace(tx), strings.ToLower(name), in, in == file)
		if len(named) == 0 || len(named) > 1 && named[0].GetFile() != in {
			return cmp.Or(err, call.Invalid(field, "%d step groups fit %.200q; give a group_id", len(named), step.GetText()))
		}
		step.Text, step.GroupId, step.Soft = "", named[0].GetId(), step.GetSoft() || soft
	}
	return nil
}
