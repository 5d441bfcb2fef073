// Package model is how agents ask a language model: under a grant of tokens,
// for an answer that fits a schema. Package providers has the models themselves.
package model

import (
	"context"
	"encoding/json"

	lru "github.com/hashicorp/golang-lru/v2"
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

// cachedAnswers bounds the cache. An answer is a few hundred bytes.
const cachedAnswers = 4096

// Set is the models that an agent may ask. The zero Set has none.
type Set struct {
	text, vision Model
	cache        *lru.Cache[[32]byte, string]
}

// NewSet takes nil for a model that was not chosen. A vision model alone also reads text.
func NewSet(text, vision Model) Set {
	if text == nil {
		text = vision
	}
	cache, _ := lru.New[[32]byte, string](cachedAnswers) // The size is positive.
	return Set{text: text, vision: vision, cache: cache}
}

// Empty is true if no model was chosen.
func (s Set) Empty() bool { return s.text == nil }

// Sees is true if there is a model that may be sent pictures.
func (s Set) Sees() bool { return s.vision != nil }
