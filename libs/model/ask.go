package model

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// The defaults of ModelOptions.
const (
	DefaultBudget    = 1_000_000
	DefaultTimeout   = 2 * time.Minute
	DefaultGoalTurns = 15
)

const (
	// longestAnswer, in tokens, leaves room for a model that reasons first.
	longestAnswer = 4096
	// shortestAnswer is the least room that is worth a call.
	shortestAnswer = 200
	// These estimate what a request costs, before it is sent or if the server does not say.
	bytesInToken, tokensInPicture = 3, 1600
)

var errBudget = errors.New("the run has too few tokens left")

// An Account is one task's grant, and what it has used. It is not safe for concurrent use.
type Account struct {
	Set
	grant *corev1.ModelGrant
	Use   *corev1.ModelUse
	// Redact, if set, has the last word on each question's data, where a secret may have come together from parts.
	Redact func(ctx context.Context, text string) (string, error)
}

// Open starts a task's account. With no grant, nothing can be asked.
func (s Set) Open(grant *corev1.ModelGrant) *Account {
	if grant == nil {
		s = Set{}
	}
	return &Account{Set: s, grant: grant, Use: &corev1.ModelUse{}}
}

// Input is what one asking of a question is about.
type Input[T any] struct {
	// Data is sent as JSON, so that no text in it can pass for qamesh's own. It must be redacted.
	Data any
	// Pictures go to the vision model.
	Pictures [][]byte
	// Check says what is wrong with an answer that fits the schema; it may be nil.
	Check func(T) error
}

// Ask returns a valid answer. A model that gives another is told why, and asked once more.
func Ask[T any](ctx context.Context, a *Account, q *Question[T], in Input[T]) (answer T, err error) {
	m := a.text
	if len(in.Pictures) > 0 {
		m = a.vision
	}
	if m == nil {
		return answer, errors.New("no model is set up for this")
	}
	q.compile()
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(in.Data); err != nil {
		return answer, err
	}
	req := Request{Instructions: q.Instructions + dataRule, Data: data.String(), Pictures: in.Pictures, Schema: q.schema, SchemaName: q.Name}
	if a.Redact != nil {
		if req.Data, err = a.Redact(ctx, req.Data); err != nil {
			return answer, err
		}
	}
	accept := func(text string) error {
		if answer, err = q.read(text); err == nil && in.Check != nil {
			err = in.Check(answer)
		}
		return err
	}
	key := fmt.Sprintf("answer %x", sha256.Sum256(bytes.Join(append([][]byte{[]byte(m.Name()), []byte(req.Instructions), data.Bytes()}, in.Pictures...), []byte{0})))
	// A cache that is lost only costs tokens.
	if text, known, _ := a.cache.Get(ctx, key); known && accept(string(text)) == nil {
		return answer, nil
	}
	for range 2 {
		text, failure := a.call(ctx, m, req)
		if failure != nil {
			return answer, fmt.Errorf("%s: %w", m.Name(), failure)
		} else if accept(text) == nil {
			if !q.Verdict {
				_ = a.cache.Put(ctx, key, []byte(text), cachedFor)
			}
			return answer, nil
		}
		// The reason may quote the answer, which may quote the page.
		refusal, _ := json.Marshal(map[string]string{"your_last_answer_was_refused_because": err.Error()})
		req.Data += string(refusal)
	}
	return answer, fmt.Errorf("%s: %w", m.Name(), Unusable{err})
}

// Unusable is the error for a model that answered, but not as it was asked to.
type Unusable struct{ Why error }

func (u Unusable) Error() string { return "its answer cannot be used: " + u.Why.Error() }

func (a *Account) call(ctx context.Context, m Model, req Request) (string, error) {
	estimate := int64((len(req.Instructions)+len(req.Data))/bytesInToken + len(req.Pictures)*tokensInPicture)
	left := int64(min(a.grant.GetTokens(), 1<<40)) - int64(Tokens(a.Use))
	if req.MaxTokens = min(longestAnswer, left-estimate); req.MaxTokens < shortestAnswer {
		return "", fmt.Errorf("%w: %d, where about %d are needed", errBudget, max(0, left), estimate+shortestAnswer)
	}
	timeout := cmp.Or(a.grant.GetTimeout().AsDuration(), DefaultTimeout)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := m.Complete(bounded, req)
	if err == nil && reply.InputTokens <= 0 {
		reply.InputTokens, reply.OutputTokens = estimate, int64(len(reply.Text)/bytesInToken)
	}
	Add(a.Use, &corev1.ModelUse{Calls: 1, InputTokens: uint64(max(0, reply.InputTokens)), OutputTokens: uint64(max(0, reply.OutputTokens))})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = timedOut(timeout)
	}
	return reply.Text, err
}

type timedOut time.Duration

func (t timedOut) Error() string { return "it did not answer within " + time.Duration(t).String() }

// Trouble is the outcome of a question that got no answer. It is always ERROR.
func Trouble(err error) *corev1.Outcome {
	verdict := outcome.Because(outcome.Error("The model was needed, and gave no answer. %v.", err), corev1.Reason_REASON_MODEL, "")
	if _, late := errors.AsType[timedOut](err); late {
		verdict.Advice = "raise --model-timeout"
	} else if _, unusable := errors.AsType[Unusable](err); unusable {
		verdict.Advice = "use a stronger model, or reword the step so that none is needed"
	} else if errors.Is(err, errBudget) {
		verdict.Advice = "raise --model-budget"
	}
	return verdict
}

// Add adds more to sum, and returns sum. If that is nil and there is something to add, it returns a new one.
func Add(sum, more *corev1.ModelUse) *corev1.ModelUse {
	if more.GetCalls() == 0 {
		return sum
	}
	sum = cmp.Or(sum, &corev1.ModelUse{})
	sum.Calls += more.GetCalls()
	sum.InputTokens += more.GetInputTokens()
	sum.OutputTokens += more.GetOutputTokens()
	return sum
}

// Tokens counts those in and out.
func Tokens(use *corev1.ModelUse) uint64 { return use.GetInputTokens() + use.GetOutputTokens() }
