package match

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// An Amount is a number as a page or an author writes it.
type Amount struct {
	Value float64
	// Unit is its currency sign or %; empty for none.
	Unit string
}

var (
	amountPattern = regexp.MustCompile(`(\B-|\()?(\p{Sc})? ?(-)?\b(\d{1,3}(?:[ ,.']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)?)\b ?(\p{Sc}|%|(?:usd|eur|gbp)\b)?(\))?`)
	currencyCodes = map[string]string{"usd": "$", "eur": "€", "gbp": "£"}
	// decimalComma holds the languages in which 1.234 is over a thousand.
	decimalComma = wordSet("de fr es it pt nl da nb no sv fi pl cs sk hu ro ru uk tr el id vi")
)

// Amounts returns the numbers in a text. language decides only 1.234 and 1,234, which could be either.
func Amounts(text, language string) []Amount {
	var all []Amount
	language, _, _ = strings.Cut(strings.ToLower(language), "-")
	for _, parts := range amountPattern.FindAllStringSubmatch(Fold(text), -1) {
		digits := strings.NewReplacer(" ", "", "'", "").Replace(parts[4])
		if last := strings.LastIndexAny(digits, ".,"); last >= 0 {
			mark := digits[last : last+1]
			both := strings.Contains(digits, ".") && strings.Contains(digits, ",")
			decimal := both || strings.Count(digits, mark) == 1 && (len(digits)-last != 4 || digits[0] == '0' || last > 3 || (mark == ",") == decimalComma[language])
			whole := strings.NewReplacer(".", "", ",", "").Replace(digits[:last])
			if fraction := digits[last+1:]; decimal {
				digits = whole + "." + fraction
			} else {
				digits = whole + fraction
			}
		}
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			continue
		}
		unit := cmp.Or(parts[2], parts[5])
		if sign, coded := currencyCodes[unit]; coded {
			unit = sign
		}
		// Accounts write a loss in brackets; a count in brackets is no loss.
		if parts[1] == "-" || parts[3] == "-" || parts[1] == "(" && parts[6] == ")" && unit != "" && unit != "%" {
			value = -value
		}
		all = append(all, Amount{value, unit})
	}
	return all
}

// IsAmount is true if text is one number and nothing else but its unit.
func IsAmount(text string) bool {
	text = strings.TrimSpace(Fold(text))
	return text != "" && amountPattern.FindString(text) == text
}

// Language is the one that the page declares; empty if none.
func (p *Page) Language() string { return p.root().GetAttributes()["lang"] }

// StandingAmounts returns the parts of a region that are an amount, less any that is struck out as an old price is.
func (p *Page) StandingAmounts(r Region) []string {
	var all []string
	for _, i := range p.outermost(r, func(i int) bool { return p.textLength(p.region(i)) < 30 && IsAmount(p.Text(p.region(i))) }) {
		if !p.styled(p.region(i), (*corev1.Node).GetStruck) {
			all = append(all, p.Text(p.region(i)))
		}
	}
	return all
}
