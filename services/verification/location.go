package verification

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

func examineTitle(title string, want *corev1.Comparison) finding {
	return finding{
		holds: match.CompareText(title, want.GetOperator(), want.GetText()),
		seen:  fmt.Sprintf("Looking for %s, found that the page's title is %s.", outcome.Quote(want.GetText()), outcome.Quote(title)),
	}
}

func examineURL(current string, want *corev1.Comparison, baseURL string) finding {
	text := want.GetText()
	if text == "" {
		return finding{verdict: outcome.Error("The address to look for is empty."), lasting: true}
	}
	f := finding{seen: fmt.Sprintf("Looking for %s, found that the URL is %s", outcome.Quote(text), current)}
	have := partsOf(current)

	if want.GetOperator() == corev1.Operator_OPERATOR_MATCHES {
		return comparePattern(current, want)
	}
	var test func(have, want string) bool
	switch want.GetOperator() {
	case corev1.Operator_OPERATOR_CONTAINS:
		test = containsWhole
	case corev1.Operator_OPERATOR_ENDS_WITH:
		test = func(have, want string) bool {
			return strings.HasSuffix(have, want) || strings.HasSuffix(have, want+"/")
		}
	default:
		if baseURL == "" {
			baseURL = have.origin
		}
		resolved, err := address.Resolve(baseURL, text)
		if err != nil {
			return finding{verdict: outcome.Error("Cannot compare the URL: %v.", err), lasting: true}
		}
		f.holds = have.is(partsOf(resolved), want.GetOperator() == corev1.Operator_OPERATOR_STARTS_WITH)
		return f
	}

	text = unescape(text)
	f.holds = test(unescape(current), text)
	// /login?next=/dashboard is not the dashboard, though its address has that in it.
	if f.holds && strings.HasPrefix(text, "/") && !strings.Contains(text, "?") && !test(have.origin+have.page+have.fragment, text) {
		f.verdict = outcome.Fail("%s, which has it only in the query.", f.seen)
	}
	return f
}

// containsWhole does not find /users/1 in /users/12.
func containsWhole(have, want string) bool {
	pattern := regexp.QuoteMeta(want)
	if strings.ContainsAny(want[len(want)-1:], "0123456789") {
		pattern += `(\D|$)`
	}
	matched, err := regexp.MatchString(pattern, have)
	return matched || err != nil && strings.Contains(have, want) // An escape may not be UTF-8.
}

// urlParts are unescaped; query and fragment keep their "?" and "#".
type urlParts struct{ origin, page, query, fragment string }

func partsOf(address string) urlParts {
	u, err := url.Parse(address)
	if err != nil {
		return urlParts{page: address}
	}
	parts := urlParts{origin: strings.ToLower(u.Scheme + "://" + u.Host), page: u.Path}
	if u.RawQuery != "" {
		parts.query = "?" + unescape(u.RawQuery)
	}
	if u.Fragment != "" {
		parts.fragment = "#" + u.Fragment
	}
	return parts
}

// is compares two addresses. A query that want leaves out does not count; a
// fragment does when it is a route, as in /#/login.
func (have urlParts) is(want urlParts, prefix bool) bool {
	if prefix {
		return strings.HasPrefix(have.origin+have.page+have.query+have.fragment, want.origin+want.page+want.query+want.fragment)
	}
	routed := strings.HasPrefix(have.fragment, "#/") && have.fragment != "#/"
	return have.origin == want.origin && strings.TrimSuffix(have.page, "/") == strings.TrimSuffix(want.page, "/") &&
		(want.query == "" || have.query == want.query) && (want.fragment == "" && !routed || have.fragment == want.fragment)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
