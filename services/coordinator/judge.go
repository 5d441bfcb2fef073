package coordinator

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

const relearnAdvice = "if the application is right, run with a model and --relearn"

// verify judges a check by the rules or, where they give up, by a model. Its variables are filled in.
func (r *stepRun) verify(ctx context.Context, check *corev1.Check, condition bool) (*corev1.Outcome, error) {
	if check.GetBaseline() != nil {
		return r.compare(ctx, check.GetBaseline())
	}
	// A condition may hold next time in other words than now, so it has no proof; nor has a part of a step.
	var proof *corev1.Memory
	key, provable := r.owner.Nth(memory.Proof, 1, r.flow), r.oneCheck && !condition && !r.planned
	if provable {
		proof = r.lesson(key)
	}
	req := &verificationv1.JudgeRequest{Condition: check.GetJudgement(), Timeout: durationpb.New(r.timeout)}
	if req.GetCondition() == "" {
		verdict, err := r.verifyByRules(ctx, check, condition, proof != nil || r.mayAsk())
		if err != nil || !r.needsJudgement || verdict.GetReason() != corev1.Reason_REASON_UNRECOGNISED || proof == nil && !r.mayAsk() {
			return verdict, err
		}
		if req.Condition = flow.Expand(r.text, r.values); !r.oneCheck {
			req.Condition, req.Step = grammar.Describe(&corev1.Instruction{Kind: &corev1.Instruction_Check{Check: check}}), req.GetCondition()
		}
	}
	r.needsJudgement = false
	if proof != nil {
		return r.prove(ctx, proof.GetSteps())
	} else if !r.mayAsk() {
		r.needsJudgement, r.hopeless = true, true
		return outcome.Because(outcome.Advise(outcome.Error("The check asks for judgement, which needs a model."), "give a --model"), corev1.Reason_REASON_UNRECOGNISED, ""), nil
	}
	if !condition {
		req.Patience = durationpb.New(cmp.Or(check.GetTimeout().AsDuration(), r.timeout))
	}
	answer, err := r.judge(ctx, req)
	if outcome.Passed(answer.GetOutcome()) && answer.GetProof() != "" && provable {
		if line := lesson.Proof(r.text, answer.GetProof(), r.values); line != "" && r.holdsNow(ctx, line) {
			r.teach(key, r.text, []string{line}, "")
		}
	}
	return answer.GetOutcome(), err
}

func (r *stepRun) judge(ctx context.Context, req *verificationv1.JudgeRequest) (*verificationv1.JudgeResponse, error) {
	return consult(ctx, r.attempt, &r.use, r.timeout+req.GetPatience().AsDuration(), func(ctx context.Context, grant *corev1.ModelGrant) (*verificationv1.JudgeResponse, error) {
		req.Grant, req.Session = grant, r.session
		return r.verification.Judge(ctx, req)
	})
}

// checkOf returns nil unless a line is one check that the rules can judge.
func (r *stepRun) checkOf(line string) *corev1.Check {
	all := r.adopt(line, []string{line})
	if len(all) != 1 || all[0].GetCheck().GetJudgement() != "" || flow.CheckValues(all[0], r.values) != nil {
		return nil
	}
	return flow.Bind(all[0], r.values).GetCheck()
}

// holdsNow keeps a check that could not pass from being remembered.
func (r *stepRun) holdsNow(ctx context.Context, line string) bool {
	check := r.checkOf(line)
	if check == nil {
		return false
	}
	verdict, _ := r.verifyByRules(ctx, check, true, false) // One that could not be tried does not hold.
	r.needsJudgement = false
	return outcome.Passed(verdict)
}

// prove runs the checks that stand for a model's verdict. No model is asked to overrule one that is false.
func (r *stepRun) prove(ctx context.Context, lines []string) (verdict *corev1.Outcome, err error) {
	r.readAs = append(r.readAs, lines...)
	for _, line := range lines {
		check := r.checkOf(line)
		if check == nil {
			return outcome.Advise(outcome.Error("What is remembered of the step is no check: %s", outcome.Quote(line)), "run with a model and --relearn"), nil
		}
		if verdict, err = r.verifyByRules(ctx, check, false, false); !outcome.Passed(verdict) {
			break
		}
	}
	if r.needsJudgement = false; verdict.GetStatus() == corev1.Status_STATUS_FAIL {
		verdict.Detail, verdict.Advice = "An earlier run found that this comes to: "+strings.Join(lines, "; ")+".\n"+verdict.GetDetail(), relearnAdvice
	}
	return verdict, err
}
