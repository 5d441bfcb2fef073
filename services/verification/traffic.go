package verification

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// sightTraffic judges an answer by the last action that sent such a request, so
// that an earlier success cannot stand for a later failure. A negation covers all.
func sightTraffic(check *corev1.BrowserCheck, facts *browserhostv1.Facts, negated bool) sighting {
	want := check.GetTraffic()
	recent := keepIf(facts.GetExchanges(), func(x *browserhostv1.Exchange) bool { return x.GetAction() >= check.GetSinceAction() })
	sent := keepIf(recent, func(x *browserhostv1.Exchange) bool {
		return (want.GetMethod() == "" || x.GetMethod() == want.GetMethod()) && (want.GetUrl() == "" || sameAddress(x.GetUrl(), want.GetUrl()))
	})
	wantsFailure := want.GetAnswer() != nil && want.GetStatus() == 0 && !want.GetSucceeded()
	if !negated && want.GetAnswer() != nil && len(sent) > 0 && want.GetUrl() != "" {
		last := sent[len(sent)-1]
		if sent = keepIf(sent, func(x *browserhostv1.Exchange) bool { return x.GetAction() == last.GetAction() }); want.GetSucceeded() {
			sent = sent[len(sent)-1:] // A request that is tried again has succeeded if its last try did.
		}
	}
	found := keepIf(sent, func(x *browserhostv1.Exchange) bool {
		switch {
		case want.GetAnswer() == nil:
			return true
		case wantsFailure:
			return x.GetStatus() >= http.StatusBadRequest || x.GetFailure() != "" && !x.GetCancelled()
		case want.GetSucceeded():
			return x.GetStatus() > 0 && x.GetStatus() < http.StatusBadRequest
		}
		return x.GetStatus() == want.GetStatus()
	})
	switch {
	case len(found) > 0:
		return sighting{holds: true, firm: negated || found[len(found)-1].GetAction() == facts.GetAction(), seen: listFew(found, wordExchange) + "."}
	case facts.GetCompleteFrom() > check.GetSinceAction() && (!wantsFailure || want.GetUrl() != "" || want.GetMethod() != "") && (negated || len(sent) == 0):
		return sighting{verdict: outcome.Error("The page made too many requests to keep them all, and no such one is among the last.")}
	case wantsFailure && negated:
		return sighting{seen: "No such request failed."}
	case len(sent) > 0:
		return sighting{seen: listFew(sent, wordExchange) + "."}
	case len(recent) > 0:
		return sighting{seen: "No such request was sent. The last were: " + listFew(recent, wordExchange) + "."}
	}
	return sighting{seen: "No request was sent."}
}

func wordExchange(x *browserhostv1.Exchange) string {
	address, _, _ := strings.Cut(x.GetUrl(), "?")
	switch {
	case x.GetStatus() > 0:
		return fmt.Sprintf("%s %s answered %d", x.GetMethod(), address, x.GetStatus())
	case x.GetFailure() != "":
		return fmt.Sprintf("%s %s got no answer (%s)", x.GetMethod(), address, x.GetFailure())
	}
	return fmt.Sprintf("%s %s has no answer yet", x.GetMethod(), address)
}

// anySegment is how people write a part of a path that varies, after quoting: *, :id or {id}.
var anySegment = regexp.MustCompile(`\\\*|\B:[a-zA-Z]\w*|\\\{\w+\\\}`)

// sameAddress is true if have's path ends in want's, and its query has all that want's has.
func sameAddress(have, want string) bool {
	address, err := url.Parse(have)
	if err != nil {
		return false
	}
	want, fragment, _ := strings.Cut(want, "#")
	path, query, _ := strings.Cut(want, "?")
	pattern := anySegment.ReplaceAllString(regexp.QuoteMeta(strings.TrimSuffix(path, "/")), `[^/]*`)
	switch {
	case strings.Contains(path, "://"):
		pattern = "^" + pattern
	case path == "/":
		pattern = "://[^/]*"
	case !strings.HasPrefix(path, "/"):
		pattern = "/" + pattern
	}
	origin := address.Scheme + "://" + address.Host
	matches := func(path string) bool {
		matched, _ := regexp.MatchString(pattern+"/?$", origin+path) // A pattern that is not UTF-8 matches nothing.
		return matched
	}
	wanted, _ := url.ParseQuery(query) // What can be read of it must be there.
	for key, values := range wanted {
		if slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(address.Query()[key], value) }) {
			return false
		}
	}
	return (matches(address.Path) || matches(address.EscapedPath())) && (fragment == "" || fragment == address.Fragment)
}
