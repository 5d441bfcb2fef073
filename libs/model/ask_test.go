package model

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type colour struct {
	Why  string `json:"why"`
	Name string `json:"name" jsonschema:"enum=red,enum=blue"`
}

// A script answers with its texts in turn, and then hangs.
type script struct {
	texts []string
	got   []Request
}

func (*script) Name() string { return "test/script" }

func (s *script) Complete(ctx context.Context, req Request) (Reply, error) {
	if s.got = append(s.got, req); len(s.got) > len(s.texts) {
		<-ctx.Done()
		return Reply{}, ctx.Err()
	}
	return Reply{Text: s.texts[len(s.got)-1]}, nil
}

const red = `{"why": "", "name": "red"}`

var plenty = &corev1.ModelGrant{Tokens: 10_000, Timeout: durationpb.New(time.Second)}

func TestAnAnswerMustFitItsSchema(t *testing.T) {
	q := &Question[colour]{Name: "colour"}
	for text, fits := range map[string]bool{
		red: true, "```json\n" + red + "\n```": true, `<think>{"name": "blue"}?</think>` + red: true,
		"red": false, `{"name": "red"}`: false, `{"why": "", "name": "green"}`: false, `{"why": "", "name": "red", "x": 1}`: false, red + red: false,
	} {
		m := &script{texts: []string{text, text}}
		got, err := Ask(t.Context(), NewSet(m, nil).Open(plenty), q, Input[colour]{})
		if _, unusable := errors.AsType[Unusable](err); assert.Equal(t, !fits, unusable, text) && fits {
			assert.Equal(t, "red", got.Name)
		}
	}
	assert.Equal(t, `{"properties":{"why":{"type":"string"},"name":{"type":"string","enum":["red","blue"]}},"additionalProperties":false,"type":"object","required":["why","name"]}`, string(q.schema))
}

func TestABadAnswerIsAskedAgainWithTheReason(t *testing.T) {
	m := &script{texts: []string{"red", red}}
	account := NewSet(m, nil).Open(plenty)
	account.Redact = func(_ context.Context, text string) (string, error) {
		return strings.ReplaceAll(text, "hunter2", "⟦password⟧"), nil
	}
	_, err := Ask(t.Context(), account, &Question[colour]{}, Input[colour]{Data: "<hunter2>\"}"})
	require.NoError(t, err)
	assert.Equal(t, `"<⟦password⟧>\"}"`+"\n", m.got[0].Data)
	assert.Contains(t, m.got[1].Data, "it is not JSON")
	assert.EqualValues(t, 2, account.Use.GetCalls())
	assert.Positive(t, Tokens(account.Use), "what a server does not count is estimated")
}

func TestVerdictsAreNeverCached(t *testing.T) {
	for verdict, calls := range map[bool]int{false: 2, true: 3} {
		m, q := &script{texts: []string{red, red, red}}, &Question[colour]{Verdict: verdict}
		set := NewSet(m, nil)
		for _, data := range []string{"a", "b", "a"} {
			_, err := Ask(t.Context(), set.Open(plenty), q, Input[colour]{Data: data})
			require.NoError(t, err)
		}
		assert.Len(t, m.got, calls)
	}
}

func TestNothingIsSentWithoutLeave(t *testing.T) {
	m, q := &script{}, &Question[colour]{}
	for _, try := range []struct {
		grant    *corev1.ModelGrant
		pictures [][]byte
	}{{nil, nil}, {&corev1.ModelGrant{Tokens: 100}, nil}, {plenty, [][]byte{{1}}}} {
		_, err := Ask(t.Context(), NewSet(m, nil).Open(try.grant), q, Input[colour]{Pictures: try.pictures})
		require.Error(t, err)
	}
	assert.Empty(t, m.got)
}

func TestASilentModelTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := Ask(t.Context(), NewSet(&script{}, nil).Open(plenty), &Question[colour]{}, Input[colour]{})
		require.EqualError(t, err, "test/script: it did not answer within 1s")
		assert.Equal(t, "raise --model-timeout", Trouble(err).GetAdvice())
	})
}
