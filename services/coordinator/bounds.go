package coordinator

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

// What a goal may use, where it may go, and what it may not do.

// offered returns the variables that the model may use: those that a text names, and the passwords.
func (a *attempt) offered(text string) map[string]string {
	offered := map[string]string{}
	for name, value := range a.values {
		if slices.Contains(flow.Variables(text), name) || secret.IsPassword(name) && !spelledOut.MatchString(name) || flow.IsGenerated(name) && name != flow.Timestamp {
			if offered[name] = value; secret.IsSensitive(name) {
				offered[name] = secret.Reference(name)
			}
		}
	}
	return offered
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Host)
}

// ownHosts are those of the base URL, of the page that written steps have led to, and of addresses in the goal.
func (a *attempt) ownHosts(goal, start string) []string {
	all := []string{hostOf(a.flow.GetBaseUrl()), hostOf(start)}
	for word := range strings.FieldsSeq(flow.Expand(goal, a.values)) {
		all = append(all, hostOf(strings.Trim(word, `'"().,;`)))
	}
	return slices.DeleteFunc(all, func(host string) bool { return host == "" })
}

func (a *attempt) trusts(page string) bool {
	u, err := url.Parse(page)
	return err == nil && slices.ContainsFunc(a.options.GetEnvironment().GetTrustedHosts(), func(host string) bool { return address.OnHost(host, u) })
}

// writtenProhibitions are those that the flow gives in English, anywhere in it.
func (r *stepRun) writtenProhibitions() []string {
	all := slices.Clone(r.flow.GetProhibitions())
	plain, _ := flow.Wording(r.flow)
	for _, text := range append(flow.Titles(plain), r.flow.GetName(), r.flow.GetSuccessCriteria()) {
		for _, prohibition := range lesson.Prohibitions(text) {
			if text == r.text || lesson.BindsFlow(prohibition) {
				all = append(all, prohibition)
			}
		}
	}
	return all
}

// forbid is the step that is a prohibition. It does nothing itself, and says so unless it is plain why it is there.
func (r *stepRun) forbid(prohibition string) *corev1.Outcome {
	noted := outcome.Pass("No goal of this flow will do that.")
	plain, _ := flow.Wording(r.flow)
	mayBeGoal := func(step *corev1.Step) bool {
		return step.GetText() != r.text && len(r.readings[step].GetInstructions()) == 0
	}
	if !strings.HasSuffix(r.text, prohibition) || !slices.ContainsFunc(plain, mayBeGoal) {
		noted.Warnings = []string{"Nothing was done or checked: the step was taken for a rule that goals must keep, " + outcome.Quote(prohibition) + "."}
	}
	return noted
}

// prohibitions also has those in other languages, so it has the steps that are still to come read now.
func (r *stepRun) prohibitions(ctx context.Context) ([]string, *corev1.Outcome) {
	all := r.writtenProhibitions()
	plain, _ := flow.Wording(r.flow)
	for _, step := range plain {
		lines, problem := r.meaning(ctx, step, r.readings[step], false)
		if problem != nil && problem.GetReason() != corev1.Reason_REASON_NOT_UNDERSTOOD {
			return nil, problem
		}
		for _, line := range lines {
			if strings.HasPrefix(line, lesson.Never) && lesson.Prohibitions(step.GetText()) == nil {
				all = append(all, lesson.Prohibitions(line)...)
			}
		}
	}
	for i := range all {
		all[i] = flow.Expand(all[i], r.offered(all[i]))
	}
	return all, nil
}
