package browserhost

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// separators may come and go as a field formats its text.
const separators = "-–—_./:,()\u200b\ufeff"

var (
	plainNumber = regexp.MustCompile(`^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$`)
	// quantity is a number with its currency or unit.
	quantity   = regexp.MustCompile(`^[^\d-]{0,4}(-?)[^\d-]{0,4}(\d[\d.,' \x{a0}\x{202f}]*)\D{0,12}$`)
	diallingIn = regexp.MustCompile(`^\+\d{1,3}$`)
	// emptied is the essence of a mask with nothing in it: its pattern, its dialling code, or zero.
	emptied     = regexp.MustCompile(`^([^\pL1-9]*|\+\d{1,3}|ddmmy+|mmddy+|y+mmdd|mmy+|hhmm)$`)
	digitGroups = regexp.MustCompile(`\d+`)
	plainer     = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`)
)

// took is true if the field holds text in some form, or has made chips of it.
func (r reading) took(text string) bool {
	if reformats(r.Value, text) || r.Spread != "" && reformats(r.Spread, text) {
		return true
	}
	shown := func(part string) bool {
		return essence(part) == "" || reformats(r.Value, part) ||
			slices.ContainsFunc(r.Chips, func(chip string) bool { return essence(strings.TrimRight(chip, " ×✕✖")) == essence(part) })
	}
	all := func(breaks string) bool {
		return !slices.ContainsFunc(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(breaks, c) }), func(part string) bool { return !shown(part) })
	}
	return len(r.Chips) > 0 && essence(text) != "" && (all("") || all(",;\n") || all(",;\n "))
}

// reformats is true if held says what typed does, though in another case or with other separators.
func reformats(held, typed string) bool {
	have, want := essence(held), essence(typed)
	switch {
	case held == typed:
		return true
	case want == "":
		return strings.TrimSpace(typed) == "" && emptied.MatchString(have) || strings.TrimSpace(held) == strings.TrimSpace(typed)
	case have == "":
		return false
	case plainNumber.MatchString(typed) && sameAmount(held, typed):
		return true
	case plainNumber.MatchString(typed) && strings.ContainsAny(typed, "-."):
		return false // Losing a sign or a point makes another number.
	case have == want, sameDay(held, typed):
		return true
	}
	// A mask may add its own signs, a dialling code, or the letters of what is yet to be typed.
	if figures.MatchString(typed) {
		have = strings.TrimFunc(have, func(c rune) bool { return c != '+' && !unicode.IsDigit(c) })
	}
	before, ends := strings.CutSuffix(have, want)
	return ends && (!strings.ContainsFunc(before, isAlphanumeric) || diallingIn.MatchString(before))
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

func essence(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune(separators, c) {
			return -1
		}
		return unicode.ToLower(c)
	}, plainer.Replace(norm.NFKC.String(text)))
}

// sameAmount reads held with a point, then with a comma, as its decimal mark.
func sameAmount(held, typed string) bool {
	parts := quantity.FindStringSubmatch(held)
	want, err := strconv.ParseFloat(strings.ReplaceAll(typed, ",", ""), 64)
	// Past 15 digits, two numbers can be one float.
	if parts == nil || err != nil || len(typed) > 15 {
		return false
	}
	return slices.ContainsFunc([]rune{'.', ','}, func(mark rune) bool {
		have, err := strconv.ParseFloat(parts[1]+strings.Map(func(c rune) rune {
			if c == mark {
				return '.'
			}
			if unicode.IsDigit(c) {
				return c
			}
			return -1
		}, parts[2]), 64)
		return err == nil && have == want
	})
}

// sameDay is true for two forms of one date or time, or for figures that differ only in leading zeros.
func sameDay(held, typed string) bool {
	for _, want := range readDates(typed) {
		if slices.Contains(readDates(held), want) {
			return true
		}
	}
	if want := readTime(typed); len(want) == 1 && slices.Equal(want, readTime(held)) {
		return true
	}
	unpadded := func(text string) string {
		return digitGroups.ReplaceAllStringFunc(text, func(group string) string { return strings.TrimLeft(group, "0") })
	}
	return figures.MatchString(typed) && unpadded(held) == unpadded(typed)
}
