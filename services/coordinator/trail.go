package coordinator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

// lookPatience bounds a last look at a page, which may have hung.
const lookPatience = 5 * time.Second

// A trail is what an attempt notes as it goes, to explain a failure by.
type trail struct {
	// followed holds the current step's instructions so far.
	followed []*corev1.Instruction
	// sent holds the requests that steps sent themselves.
	sent []*browserhostv1.Exchange
	// ends holds the address that each step ended on, and the elements that it used.
	ends map[stepName]*rcav1.Stride
	// failed is the first step that did not pass, and found is how things stood then.
	failed *corev1.StepResult
	found  *rcav1.ExplainRequest
	// standing is how things stood before the after steps of an attempt that had failed.
	standing *rcav1.ExplainRequest
}

type stepName struct {
	index uint32
	text  string
}

// track notes how a step ended. The first failure is looked at now, since after
// a soft check the flow goes on.
func (r *stepRun) track(ctx context.Context, result *corev1.StepResult) {
	t, verdict, url := &r.trail, result.GetOutcome(), r.browser.standing.GetUrl()
	defer func() { t.followed, verdict.Subject = nil, "" }() // The subject has not been redacted.
	if t.ends == nil {
		t.ends = map[stepName]*rcav1.Stride{}
	}
	t.ends[stepName{result.GetIndex(), result.GetText()}] = &rcav1.Stride{Page: url, Elements: slices.Clone(result.GetLocators())}
	if outcome.Passed(verdict) || t.failed != nil {
		return
	}
	failure := &rcav1.Failure{Step: result.GetIndex(), Text: result.GetText(), Outcome: &corev1.Outcome{Subject: verdict.GetSubject()}}
	if n := len(result.GetLocators()); n > 0 {
		failure.Element = result.GetLocators()[n-1]
	}
	// A soft step goes on past the check that failed, so its last instruction may not be that one.
	if n := len(t.followed); n == 1 || n > 1 && !r.soft {
		failure.Instruction = withoutInput(t.followed[n-1])
	}
	t.failed, t.found = result, &rcav1.ExplainRequest{Failure: failure, Url: url, Facts: r.account(ctx)}
	// Looking would dismiss a native dialog, which the next step may be about to answer.
	if url != "" && r.browser.standing.GetDialog() == nil && verdict.GetReason() != corev1.Reason_REASON_UNREACHABLE {
		ctx, cancel := context.WithTimeout(ctx, lookPatience)
		defer cancel()
		if seen, err := r.host.Observe(ctx, &browserhostv1.ObserveRequest{Session: r.session}); err == nil {
			t.found.Scene = sceneOf(seen.GetPage())
		}
	}
}

// withoutInput leaves out what an instruction types or sends, which may be a
// password that the host has yet to meet.
func withoutInput(instruction *corev1.Instruction) *corev1.Instruction {
	if in := instruction.GetInteract(); in != nil {
		return &corev1.Instruction{Kind: &corev1.Instruction_Interact{Interact: &corev1.Interact{Target: in.GetTarget()}}}
	} else if instruction.GetCheck() != nil || instruction.GetResponse() != nil || instruction.GetNavigate() != nil || instruction.GetAudit() != nil {
		return instruction
	}
	return nil
}

// account is nil if the host cannot give one: a cause is then found without it.
func (a *attempt) account(ctx context.Context) *browserhostv1.Facts {
	const mostSent = 50
	if a.session == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainPatience)
	defer cancel()
	seen, err := a.host.Inspect(ctx, &browserhostv1.InspectRequest{Session: a.session, Topic: browserhostv1.Topic_TOPIC_ACCOUNT})
	if err != nil {
		return nil
	}
	facts := seen.GetFacts()
	facts.Exchanges = append(facts.Exchanges, a.trail.sent[max(0, len(a.trail.sent)-mostSent):]...)
	slices.SortStableFunc(facts.GetExchanges(), func(a, b *browserhostv1.Exchange) int { return cmp.Compare(a.GetAction(), b.GetAction()) })
	return facts
}

// strides starts a footprint with the flow's steps: all of them, or those up to a failure.
func (a *attempt) strides(failure *rcav1.Failure) *rcav1.Footprint {
	const most = 300
	made := &rcav1.Footprint{BaseUrl: a.flow.GetBaseUrl(), Variables: map[string]uint32{}}
	given, checksums := a.givenValues(), a.checksums()
	steps := a.flow.GetSteps()
	if criteria := a.flow.GetSuccessCriteria(); criteria != "" {
		steps = append(slices.Clip(steps), &corev1.Step{Text: criteria})
	}
	for i := range steps {
		for step := range flow.All(steps[i : i+1]) {
			at := stepName{uint32(i + 1), flow.Title(step)}
			if len(made.GetSteps()) == most || failure != nil && at.index > failure.GetStep() {
				return made
			}
			end := a.trail.ends[at]
			made.Steps = append(made.Steps, &rcav1.Stride{Index: at.index, Text: at.text, Page: end.GetPage(), Elements: end.GetElements()})
			for _, name := range flow.Variables(at.text) {
				// A variable may only pass a secret on.
				for _, name := range append(flow.Variables(given[name]), name) {
					if checksum, known := checksums[name]; known {
						made.Variables[name] = checksum
					}
				}
			}
			if at == (stepName{failure.GetStep(), failure.GetText()}) {
				return made
			}
		}
	}
	return made
}

// givenValues holds the variables as they were written, before any value was generated.
func (a *attempt) givenValues() map[string]string {
	given := map[string]string{}
	for _, variable := range a.flow.GetVariables() {
		given[variable.GetName()] = variable.GetValue()
	}
	maps.Copy(given, a.options.GetVariables())
	return given
}

// checksums has a byte for each given value and secret. A variable may be a password too.
func (a *attempt) checksums() map[string]uint32 {
	all := map[string]uint32{}
	for name, value := range a.givenValues() {
		all[name] = secret.Checksum(footprint.Portless(value))
	}
	for _, sealed := range a.options.GetSecrets() {
		all[sealed.GetName()] = sealed.GetChecksum()
	}
	return all
}
