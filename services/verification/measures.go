package verification

import (
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/match"
)

// Numbers whose unit changes their size: 2 MB, 1h 30m, 1.2k.

type unit struct {
	// of is what it measures; empty for a multiple of a plain number.
	of    string
	scale float64
}

var units = func() map[string]unit {
	all := map[string]unit{}
	for names, u := range map[string]unit{
		"k thousand": {"", 1e3}, "M million": {"", 1e6}, "bn billion": {"", 1e9},
		"b byte bytes": {"size", 1}, "kb": {"size", 1e3}, "mb": {"size", 1e6}, "gb": {"size", 1e9}, "tb": {"size", 1e12},
		"kib": {"size", 1 << 10}, "mib": {"size", 1 << 20}, "gib": {"size", 1 << 30}, "tib": {"size", 1 << 40},
		"ms millisecond milliseconds": {"time", 1e-3}, "s sec secs second seconds": {"time", 1}, "m min mins minute minutes": {"time", 60},
		"h hr hrs hour hours": {"time", 3600}, "d day days": {"time", 86400}, "week weeks": {"time", 7 * 86400},
		"month months": {"time", 30.4375 * 86400}, "year years": {"time", 365.25 * 86400},
		"mg": {"weight", 1e-3}, "g gram grams": {"weight", 1}, "kg": {"weight", 1e3}, "lb lbs": {"weight", 453.59237},
		"mm": {"length", 1e-3}, "cm": {"length", 1e-2}, "metre metres meter meters": {"length", 1}, "km": {"length", 1e3}, "mile miles": {"length", 1609.344},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = u
		}
	}
	return all
}()

// A measure is an amount, and the unit that it is a number of.
type measure struct {
	match.Amount
	unit
}

var (
	unitAfterDigit = regexp.MustCompile(`(\d)(\pL)`)
	wordAfter      = regexp.MustCompile(`\d[\d.,]*\s*(\pL*)`)
)

// measures returns the numbers in a text. The parts of a time, as in "1h 30m", are one.
func measures(text, language string) []measure {
	text = unitAfterDigit.ReplaceAllString(text, "$1 $2")
	amounts, words := match.Amounts(text, language), wordAfter.FindAllStringSubmatch(text, -1)
	var all []measure
	for at, amount := range amounts {
		m := measure{amount, unit{scale: 1}}
		// Digits in groups, "1 200 MB", are one amount with one word after it.
		if from := at + len(words) - len(amounts); from >= 0 && (len(amounts) == 1 || from == at) {
			if u, known := units[words[from][1]]; known {
				m.unit = u
			} else if u, known := units[strings.ToLower(words[from][1])]; known {
				m.unit = u
			}
		}
		if last := len(all) - 1; last >= 0 && m.of == "time" && all[last].of == "time" && m.scale < all[last].scale {
			m.Value += all[last].Value * all[last].scale / m.scale
			all = all[:last]
		}
		all = append(all, m)
	}
	return all
}

var onlyMeasure = regexp.MustCompile(`^(?:\d[\d.,]* ?\pL+ ?)+$`)

// isMeasure is true if text is one number with a known unit, or a plain amount.
func isMeasure(text, language string) bool {
	all := measures(text, language)
	return len(all) == 1 && (match.IsAmount(text) || onlyMeasure.MatchString(text) && all[0].unit != unit{scale: 1})
}

// in gives a measure as a number of another's unit; ok is false if they measure different things.
// A bare number takes the unit of what it is compared with.
func (m measure) in(other measure) (value float64, ok bool) {
	if m.of != other.of && (m.unit == unit{scale: 1} || other.unit == unit{scale: 1}) {
		return m.Value, true
	}
	return m.Value * m.scale / other.scale, m.of == other.of
}
