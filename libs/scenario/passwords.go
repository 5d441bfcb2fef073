package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/secret"
)

// namedPassword finds one in a sentence that is no step.
var namedPassword = regexp.MustCompile(`(?i)\b(?:(?:pass(?:word|code|phrase)|pwd|token|api key)(?:(?: is| of)? +| *[:=] *)|(?:as|with|credentials:?) \S+? ?/ ?)['"‘“\x60]?([^\s'"’”\x60]*[^\s'"’”\x60.,;])`)

// otherSecret finds one in an address, or one that is typed into a field that is named for it.
var otherSecret = regexp.MustCompile(`(?i)://[^\s/:@]*:([^\s/@]+)@|['"‘“]([^\s'"’”]+)['"’”] in(?:to)? (?:the )?['"]?(?:api key|(?:access |api )?token|secret|pin)\b|credentials are \S+ ?/ ?(\S*[^\s.,;])`)

// Passwords returns those that texts spell out, the longest first.
func Passwords(texts []string) (found []string) {
	for i, reading := range grammar.Read(texts) {
		for _, at := range reading.Passwords {
			// Of a sentence that it cannot read, the grammar suspects every quotation.
			if text := strings.Trim(texts[i][at[0]:at[1]], "'\"‘’“”`"); len(reading.Instructions) > 0 || !strings.Contains(text, " ") && secret.Distinctive(text) {
				found = append(found, text)
			}
		}
		for _, other := range otherSecret.FindAllStringSubmatch(texts[i], -1) {
			found = append(found, strings.Join(other[1:], ""))
		}
		for _, named := range namedPassword.FindAllStringSubmatch(texts[i], -1) {
			if secret.Distinctive(named[1]) {
				found = append(found, named[1])
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(found), func(each string) bool { return len(each) < 3 || flow.Variables(each) != nil })
}

// Mask returns what takes passwords out of a text.
func Mask(passwords []string) *strings.Replacer {
	var pairs []string
	for _, each := range passwords {
		pairs = append(pairs, each, secret.Reference("password"))
	}
	return strings.NewReplacer(pairs...)
}

// Masked returns steps without their passwords.
func Masked(steps []string) (masked []string) {
	mask := Mask(Passwords(steps))
	for _, step := range steps {
		masked = append(masked, mask.Replace(step))
	}
	return masked
}
