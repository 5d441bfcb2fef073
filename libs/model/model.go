// Package model is how agents ask a language model: under a grant of tokens,
// for an answer that fits a schema. Package providers has the models themselves.
package model

import (
	"context"
	"encoding/json"
	"time"

	"github.com/qamesh/qamesh/libs/board"
)

// Model is one model of one provider.
type Model interface {
	// Name is PROVIDER/NAME.
	Name() string
	// Complete retries as the provider asks, for as long as ctx allows. Its error holds no key.
	Complete(ctx context.Context, req Request) (Reply, error)
}

// Request is one turn. Nothing of an earlier one is carried over.
type Request struct {
	// Instructions are qamesh's own words; Data holds all that is anyone else's.
	Instructions, Data string
	// Pictures are PNG files.
	Pictures [][]byte
	// Schema is the JSON Schema of the answer, and SchemaName its name.
	Schema     json.RawMessage
	SchemaName string
	MaxTokens  int64
}

// Reply may have tokens even with an error, since an answer that was cut off is paid for.
type Reply struct {
	Text                      string
	InputTokens, OutputTokens int64
}

// cachedFor is how long an answer is kept, at most.
const cachedFor = 24 * time.Hour

// Set is the models that an agent may ask. The zero Set has none.
type Set struct {
	text, vision Model
	cache        board.Board
}

// NewSet takes nil for a model that was not chosen. A vision model alone also reads text.
func NewSet(text, vision Model) Set {
	if text == nil {
		text = vision
	}
	return Set{text: text, vision: vision, cache: board.NewMemory()}
}

// Sharing returns the set with its cache on a board.
func (s Set) Sharing(cache board.Board) Set {
	s.cache = cache
	return s
}

// Empty is true if no model was chosen.
func (s Set) Empty() bool { return s.text == nil }

// Sees is true if there is a model that may be sent pictures.
func (s Set) Sees() bool { return s.vision != nil }
