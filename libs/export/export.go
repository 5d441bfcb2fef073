// Package export makes the request for an export from loaded flows, and keeps their secrets out of it.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/memory"
)

// Request refuses flows that could never run. Of run it uses the base URL, the variables, the secrets and the
// timeout. It takes only the memories of those flows. The warnings are for the person who asked.
func Request(framework codegenv1.Framework, suite batch.Selection, run intake.Run, memories []*corev1.Memory) (_ *codegenv1.ExportRequest, warnings []string, _ error) {
	req := &codegenv1.ExportRequest{Framework: framework, Timeout: run.Options.GetTimeout()}
	numbers, exported := map[*corev1.Flow]uint32{}, map[string]bool{}
	for i, each := range suite.Flows {
		numbers[each] = uint32(i + 1)
	}
	names := newNames(run)
	for _, each := range suite.Flows {
		run.Setup = suite.SetupOf(each)
		prepared := run.Prepare(each)
		if prepared.Mistakes != nil {
			return nil, nil, errors.Join(prepared.Mistakes...)
		}
		if err := checkBase(prepared.Flow); err != nil {
			return nil, nil, err
		}
		source := &codegenv1.Source{Flow: prepared.Flow, Variables: prepared.Variables, Login: numbers[suite.Logins[each]], Secrets: names.of(prepared)}
		source.Part, source.HandedOn = partOf(suite, each)
		req.Sources, exported[memory.FlowName(prepared.Flow)] = append(req.Sources, source), true
		if spellsPassword(prepared.Flow) {
			warnings = append(warnings, fmt.Sprintf("A password of %q is also an ordinary word of that flow, so it is in the tests as it stands.", memory.FlowName(prepared.Flow)))
		}
	}
	for _, m := range memories {
		if exported[m.GetKey().GetFlow()] {
			req.Memories = append(req.Memories, m)
		}
	}
	return req, slices.Compact(warnings), nil
}

// checkBase lets a variable stand in the base URL, since the exported tests may be given it.
func checkBase(f *corev1.Flow) error {
	base := f.GetBaseUrl()
	if base == "" || flow.Variables(base) != nil && !strings.Contains(base, "@") {
		return nil
	} else if err := address.CheckBase(base); err != nil {
		return flow.Fault(f, 0, "change base_url, or pass --base-url", "%v", err)
	}
	return nil
}

func partOf(suite batch.Selection, f *corev1.Flow) (_ codegenv1.Part, handedOn []string) {
	hooks := suite.Hooks[f]
	handedOn = intake.HandsOn(hooks.Setup)
	switch {
	case f == hooks.Setup:
		return codegenv1.Part_PART_SETUP, handedOn
	case f == hooks.Cleanup:
		return codegenv1.Part_PART_CLEANUP, handedOn
	case suite.Brought[f]:
		return codegenv1.Part_PART_LOGIN, slices.DeleteFunc(handedOn, flow.IsGenerated)
	}
	return codegenv1.Part_PART_UNSPECIFIED, slices.DeleteFunc(handedOn, flow.IsGenerated)
}

func spellsPassword(f *corev1.Flow) bool {
	for step, reading := range intake.Read(f) {
		for _, at := range reading.Passwords {
			if step != nil && at[0] < at[1] && flow.Variables(step.GetText()[at[0]:at[1]]) == nil {
				return true
			}
		}
	}
	return false
}

// names gives each secret an environment variable. One value has one name in all flows, and no two values share one.
type names struct {
	given   map[string]string
	byValue map[string]*codegenv1.EnvironmentVariable
	taken   map[string]bool
}

func newNames(run intake.Run) names {
	n := names{run.Secrets, map[string]*codegenv1.EnvironmentVariable{}, map[string]bool{"BASE_URL": true}}
	for name := range run.Secrets {
		n.taken[name] = true
	}
	return n
}

var spelledOut = regexp.MustCompile(`^password_\d+$`)

// of also takes out of the flow's variables a given secret that intake left among them.
func (n names) of(prepared intake.Prepared) map[string]*codegenv1.EnvironmentVariable {
	named, secrets := map[string]*codegenv1.EnvironmentVariable{}, prepared.Secrets()
	for name := range n.given {
		named[name] = &codegenv1.EnvironmentVariable{Name: name, Holds: "the secret of that name"}
		delete(prepared.Variables, name)
		delete(secrets, name)
	}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if n.byValue[secrets[name]] == nil {
			stem, holds := name, fmt.Sprintf("the value that ${%s} has in %q", name, prepared.Flow.GetName())
			if spelledOut.MatchString(name) {
				stem, holds = whose(prepared.Flow, name)
			}
			free := stem
			for i := 2; n.taken[free]; i++ {
				free = fmt.Sprint(stem, "_", i)
			}
			n.taken[free], n.byValue[secrets[name]] = true, &codegenv1.EnvironmentVariable{Name: free, Holds: holds}
		}
		named[name] = n.byValue[secrets[name]]
	}
	return named
}

var (
	userField = regexp.MustCompile(`(?i)user|mail|login`)
	userName  = regexp.MustCompile(`^[A-Za-z]+(?:[-._][A-Za-z]+)?`)
)

// whose names a password that a flow spelled out for the user who was last typed before it, and says where it stood.
func whose(f *corev1.Flow, variable string) (name, holds string) {
	readings, user, line, file := intake.Read(f), "", f.GetLine(), f.GetFile()
	for step := range flow.All(flow.Whole(f)) {
		for _, in := range readings[step].Instructions {
			text := in.GetInteract().GetGesture().GetFill()
			if strings.Contains(text, "${"+variable+"}") {
				break
			} else if target := in.GetInteract().GetTarget(); text != "" && (userField.MatchString(target.GetName()) || target.GetDuty() == corev1.Duty_DUTY_USER_NAME) {
				user = userName.FindString(text)
			}
		}
		if strings.Contains(step.GetText(), "${"+variable+"}") {
			line, file = step.GetLine(), cmp.Or(step.GetFile(), file)
			break
		}
	}
	name = strings.TrimPrefix(strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(user))+"_PASSWORD", "_")
	if holds = fmt.Sprintf("the password written in %q", f.GetName()); file != "" && line > 0 {
		holds += fmt.Sprintf(" (%s:%d)", memory.FileName(&corev1.Flow{File: file}), line)
	}
	return name, holds
}
