package scenario

import (
	"regexp"
	"strings"
)

// samples are tried in order. The card is the one that payment services keep for tests.
var samples = []struct {
	field *regexp.Regexp
	value string
}{
	{regexp.MustCompile(`e-?mail`), "{unique_email}"},
	{regexp.MustCompile(`pass(word|code|phrase)`), "Qa-{random_digits:8}-Test"},
	{regexp.MustCompile(`\b(phone|mobile|tel(ephone)?)\b`), "5550100123"},
	{regexp.MustCompile(`\b(url|web ?site|link)\b`), "https://example.com"},
	{regexp.MustCompile(`card.?(number|no\b)`), "4242 4242 4242 4242"},
	{regexp.MustCompile(`\b(cv[cv]|security code)\b`), "123"},
	{regexp.MustCompile(`expir|\bmm ?/ ?yy`), "12/39"},
	{regexp.MustCompile(`\b(zip|post(al)? ?code)\b`), "10001"},
	{regexp.MustCompile(`\b(date|birth(day)?|check.?(in|out))\b`), "{today}"},
	{regexp.MustCompile(`\b(number|quantity|amount|age|count|guests|adults)\b`), "2"},
	{regexp.MustCompile(`user.?(name|id)|\blogin\b`), "qa{random_digits}"},
	{regexp.MustCompile(`(last|family|sur).?name`), "Tester"},
	{regexp.MustCompile(`(first|given).?name`), "Sam"},
	{regexp.MustCompile(`\bname\b`), "Sam Tester"},
}

// Sample returns test data for a field, by its label and any type. It may hold generated values.
func Sample(field string) string {
	for _, each := range samples {
		if each.field.MatchString(strings.ToLower(field)) {
			return each.value
		}
	}
	return "Test {random_digits:4}"
}
