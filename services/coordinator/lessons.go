package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// lessons holds what models have made of the flow's steps. What this attempt adds is stored only if it passes.
type lessons struct {
	owners map[*corev1.Step]memory.Owner
	// known holds all that is stored for the flow.
	known   map[memory.ID]*corev1.Memory
	learned map[memory.ID]*corev1.Memory
	// sources holds the words of the step that each of those is for.
	sources map[memory.ID]string
	// goals counts those that each owner has had, which in a loop is one in each turn.
	goals map[memory.Owner]int
	// slots numbers those that the steps of lessons have added to the attempt's.
	slots map[memory.ID]uint32
}

// lesson returns nil if there is none.
func (a *attempt) lesson(key *corev1.MemoryKey) *corev1.Memory {
	id := memory.IDOf(key)
	if a.lessons.learned[id] == nil && a.options.GetModels().GetRelearn() && a.lessons.known[id] != nil {
		a.teach(key, "", nil, "")
	}
	if found := cmp.Or(a.lessons.learned[id], a.lessons.known[id]); len(found.GetSteps()) > 0 {
		return found
	}
	return nil
}

// teach with no steps forgets.
func (a *attempt) teach(key *corev1.MemoryKey, source string, steps []string, given string) {
	a.lessons.sources[memory.IDOf(key)] = source
	a.lessons.learned[memory.IDOf(key)] = &corev1.Memory{Key: key, File: memory.FileName(a.flow), Steps: steps, Given: given}
}

// understand returns a step's instructions: the rules', or else a model's. A nil step is the
// success criteria. problem is nil if there are some, and also if no model may be asked.
func (r *stepRun) understand(ctx context.Context, step *corev1.Step, ruled *interpretationv1.Reading, checksOnly bool) (_ []*corev1.Instruction, problem *corev1.Outcome) {
	r.owner, r.text = r.lessons.owners[step], cmp.Or(step.GetText(), r.flow.GetSuccessCriteria())
	lines, problem := r.meaning(ctx, step, ruled, checksOnly)
	if lines == nil {
		return ruled.GetInstructions(), problem
	}
	instructions := r.adopt(r.text, lines)
	if instructions == nil {
		return nil, outcome.Advise(outcome.Error("What is remembered of the step cannot be read: %s", outcome.Quote(strings.Join(lines, "; "))), "run with a model and --relearn")
	}
	if len(lines) > 1 || !strings.HasSuffix(lines[0], r.text) {
		r.readAs = slices.Clone(lines)
	}
	return instructions, nil
}

// meaning returns nil for a step that is to be followed as the rules read it, or that cannot be.
func (r *stepRun) meaning(ctx context.Context, step *corev1.Step, ruled *interpretationv1.Reading, checksOnly bool) (lines []string, problem *corev1.Outcome) {
	text, owner := cmp.Or(step.GetText(), r.flow.GetSuccessCriteria()), r.lessons.owners[step]
	key := owner.Key(memory.Meaning)
	if known := r.lesson(key); known != nil {
		return known.GetSteps(), nil
	} else if len(ruled.GetInstructions()) > 0 && !lesson.IsMarked(text) || !r.mayAsk() {
		return nil, nil
	}
	if lines = lesson.Plain(text, checksOnly); lines == nil {
		req := &interpretationv1.RewordRequest{Step: text, ChecksOnly: checksOnly}
		plain, _ := flow.Wording(r.flow)
		if at := slices.Index(plain, step); at > 0 {
			req.Previous = plain[at-1].GetText()
		}
		if err := r.rewrite(ctx, func(visit func(string) string) {
			req.Step, req.Previous = visit(req.GetStep()), visit(req.GetPrevious())
		}); err != nil {
			return nil, fault(ctx, err)
		}
		answer, err := consult(ctx, r.attempt, &r.use, 0, func(ctx context.Context, grant *corev1.ModelGrant) (*interpretationv1.RewordResponse, error) {
			req.Grant = grant
			return r.interpretation.Reword(ctx, req)
		})
		if err != nil {
			return nil, fault(ctx, err)
		} else if lines = answer.GetSteps(); len(lines) == 0 {
			return nil, outcome.Advise(answer.GetProblem(), cmp.Or(answer.GetProblem().GetAdvice(), when(answer.GetProblem().GetReason() != corev1.Reason_REASON_MODEL, ruled.GetProblem().GetAdvice())))
		}
	}
	r.teach(key, text, lines, "")
	return lines, nil
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// adopt reads a model's steps, and gives them their generated values and their places in memory.
func (r *stepRun) adopt(source string, lines []string) []*corev1.Instruction {
	instructions := lesson.Read(source, lines)
	r.generate(&corev1.Flow{SuccessCriteria: strings.Join(lines, " ")}, time.Now())
	if r.repeats == nil {
		r.repeats = map[string]int{}
	}
	for _, each := range r.owner.Slots(instructions, r.repeats) {
		id := memory.IDOf(each.Key)
		if r.lessons.slots[id] == 0 {
			r.slots = append(r.slots, &slot{Slot: each, known: r.trusted(r.lessons.known[id]), doubtful: true})
			r.lessons.slots[id] = uint32(len(r.slots))
		}
		each.Interact.Slot = r.lessons.slots[id]
	}
	return instructions
}

// trusted leaves out a model's choice of element, if that is to be made anew.
func (a *attempt) trusted(known *corev1.Memory) *corev1.Memory {
	if known.GetSeen().GetChosen() && a.options.GetModels().GetRelearn() {
		return nil
	}
	return known
}

// lessonChanges leaves out a lesson that holds a password. One that a model made up to type is no secret.
func (a *attempt) lessonChanges(ctx context.Context) (changes []store.MemoryChange) {
	for _, id := range slices.SortedFunc(maps.Keys(a.lessons.learned), func(a, b memory.ID) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		learned, source, clean := a.lessons.learned[id], a.lessons.sources[id], true
		madeUp := func(line string) bool {
			quoted, _ := grammar.Quotes(line)
			return strings.HasPrefix(line, "Type ") && len(quoted) > 0 && !lesson.Says(source, quoted[0])
		}
		err := a.rewrite(ctx, func(visit func(string) string) {
			clean = true
			for _, text := range append([]string{learned.GetKey().GetStep(), source}, learned.GetSteps()...) {
				clean = (visit(text) == text || text != source && madeUp(text)) && clean
			}
		})
		if err == nil && clean {
			changes = append(changes, store.MemoryChange{Key: learned.GetKey(), Edit: func(m *corev1.Memory) error {
				if proto.Reset(m); len(learned.GetSteps()) > 0 {
					proto.Merge(m, learned)
				}
				return nil
			}})
		}
	}
	return changes
}
