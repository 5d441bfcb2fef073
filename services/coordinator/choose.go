package coordinator

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// seek is pursue with a model's help, for an element that the rules cannot recognise and have never found.
func (r *stepRun) seek(ctx context.Context, s *slot, in *corev1.Interact, req *discoveryv1.LocateRequest, met *encounter) (verdict *corev1.Outcome, err error) {
	if !r.mayAsk() || req.GetMemory() != nil || r.planned {
		return r.pursue(ctx, in, req, met)
	}
	// The model is asked at once and, if it finds none, again after the usual wait. The same page costs no second call.
	for _, req.HandOver = range []bool{true, false} {
		if verdict, err = r.pursue(ctx, in, req, met); err != nil || verdict.GetReason() != corev1.Reason_REASON_UNRECOGNISED || req.GetProgress().GetOpened() != nil {
			break
		}
		answer, err := consult(ctx, r.attempt, &r.use, r.timeout, func(ctx context.Context, grant *corev1.ModelGrant) (*discoveryv1.ChooseResponse, error) {
			return r.discovery.Choose(ctx, &discoveryv1.ChooseRequest{
				Grant: grant, Session: r.session, Target: req.GetTarget(), Gesture: withoutText(req.GetGesture()), Step: r.text,
			})
		})
		switch {
		case err != nil, answer.GetOutcome().GetReason() == corev1.Reason_REASON_MODEL:
			return answer.GetOutcome(), err
		case answer.GetChosen() != nil:
			// The page is looked at again: it may have changed while the model was thinking.
			r.settle(s, answer.GetChosen())
			req.Memory, req.Progress, req.HandOver = r.forAgents(s), nil, false
			verdict, err = r.pursue(ctx, in, req, met)
			met.remembered, met.lost = false, false
			return verdict, err
		case in.GetOptional() && answer.GetOutcome().GetReason() == corev1.Reason_REASON_ABSENT:
			return outcome.Pass("There was nothing to do. %s", answer.GetOutcome().GetDetail()), nil
		case answer.GetOutcome() != nil:
			verdict = answer.GetOutcome()
		}
	}
	req.HandOver = false
	return verdict, err
}

// withoutText keeps what is typed from an agent that has no need of it.
func withoutText(gesture *corev1.Gesture) *corev1.Gesture {
	if gesture.GetFill() != "" {
		return &corev1.Gesture{Kind: &corev1.Gesture_Fill{}}
	}
	return gesture
}

// settle makes a model's choice the slot's element, to be remembered if the attempt passes.
func (a *attempt) settle(s *slot, chosen *corev1.Sighting) {
	if chosen == nil {
		return
	}
	memory.Generalise(chosen, a.values, s.variables())
	s.known = &corev1.Memory{Key: s.Key, Seen: chosen}
	// Where a variable describes the element, each value means another.
	if s.Key != nil && (len(s.variables()) == 0 || len(flow.Variables(chosen.GetElement().GetName()+chosen.GetElement().GetRecord())) > 0) {
		s.seen, s.doubtful = proto.CloneOf(chosen), true
	}
}

// leavesChoice is true for a step that the rules read, but that leaves it to the tester which element to take: "Add an item to the cart".
func (r *stepRun) leavesChoice(in *corev1.Interact, verdict *corev1.Outcome) bool {
	anchor := in.GetTarget().GetAnchor()
	return r.mayAsk() && !r.planned && !r.hasGoal && r.readAs == nil && len(r.locators) == 0 && anchor != nil && anchor.GetName() == "" && anchor.GetOrdinal() == 0 &&
		!strings.HasPrefix(strings.ToLower(anchor.GetWords()), "the ") &&
		(verdict.GetReason() == corev1.Reason_REASON_AMBIGUOUS || verdict.GetReason() == corev1.Reason_REASON_UNRECOGNISED)
}

// asGoal takes the whole step for a goal, now and in later runs.
func (r *stepRun) asGoal() []*corev1.Instruction {
	lines := lesson.AsGoal(r.text)
	r.teach(r.owner.Key(memory.Meaning), r.text, lines, "")
	return r.adopt(r.text, lines)
}
