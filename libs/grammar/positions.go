package grammar

import (
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Where on the page, or in a part of it, something is.

// cutPosition reads "at the top", "in the bottom-right corner" and "top right".
func cutPosition(s span) (*corev1.Position, span) {
	rest, opened := s.cutPrefix(positionOpeners)
	position := &corev1.Position{}
	for len(rest) > 0 && rest[0].text == rest[0].word && !namesAPart(rest) && addSides(position, rest[0].word) {
		rest = rest[1:]
	}
	corner := position.GetVertical() != 0 && position.GetHorizontal() != 0
	// "In the corner" says no more than that it is out of the way.
	if proto.Size(position) == 0 && opened && len(rest) == 0 && s[len(s)-1].word == "corner" {
		return position, rest
	}
	if proto.Size(position) == 0 || !opened && !corner {
		return nil, s
	}
	return position, rest
}

// namesAPart is true where a side only starts a longer name: "top bar", "left sidebar".
func namesAPart(s span) bool {
	if len(s) < 2 || sides[s[0].word] == 0 {
		return false
	}
	return kindPhrases[s[:2].phrase()]
}

// addSides takes one word of a position, which may be "top-right" or "left-hand".
func addSides(position *corev1.Position, word string) bool {
	found := proto.CloneOf(position)
	for part := range strings.SplitSeq(word, "-") {
		switch side := sides[part]; side {
		case corev1.Direction_DIRECTION_UP, corev1.Direction_DIRECTION_DOWN:
			found.Vertical = side
		case corev1.Direction_DIRECTION_LEFT, corev1.Direction_DIRECTION_RIGHT:
			found.Horizontal = side
		default:
			if !positionFillers[part] {
				return false
			}
		}
	}
	position.Vertical, position.Horizontal = found.GetVertical(), found.GetHorizontal()
	return true
}
