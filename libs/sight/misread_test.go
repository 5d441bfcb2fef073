package sight

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAnUnsureReadingMayBeOtherWords(t *testing.T) {
	words := []Word{{Text: "Game", Confidence: 96}, {Text: "aver", Confidence: 41}, {Text: "Level", Confidence: 96}, {Text: "l2", Confidence: 95}, {Text: "begins", Confidence: 95}}
	for text, read := range map[string]string{
		"Game over": "Game aver", "Level 12": "Level l2", "level12": "Level l2",
		"Game paused": "", "begin": "", "13 begins": "", "ave": "", "!": "",
	} {
		assert.Equal(t, read, resembling(words, text), text)
	}
}
