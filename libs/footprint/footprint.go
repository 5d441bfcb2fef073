// Package footprint words requests, pages and console errors so that they
// compare across runs: with no port or query, and with ids and numbers folded.
package footprint

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

// most bounds each of a footprint's lists, and longest each entry, in bytes.
const most, longest = 150, 160

var (
	// An address may hold variables and marks of secrets, which url.Parse refuses.
	address = regexp.MustCompile(`(?i)(?:https?|wss?)://(\[[^\]]*\]|[^/:?#\s]*)(:\d+)?([^?\s]*)\S*`)
	port    = regexp.MustCompile(`(://[^/\s]*):\d+`)
	token   = regexp.MustCompile(`(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d+(\.\d+)+|[a-z\d]*\d[a-z\d]*`)
	// Such as v2, h1 and utf8.
	shortName = regexp.MustCompile(`(?i)^[a-z]{1,4}\d$`)
)

// Split returns an address's host name, its port with the colon, and its path.
func Split(url string) (host, port, path string) {
	parts := address.FindStringSubmatch(url)
	if parts == nil {
		return "", "", url
	}
	return strings.ToLower(parts[1]), parts[2], "/" + strings.TrimPrefix(parts[3], "/")
}

// Fold puts "*" for each number and id in a text, and the path for each address.
func Fold(text string) string {
	text = token.ReplaceAllStringFunc(address.ReplaceAllString(text, "$3"), func(word string) string {
		if shortName.MatchString(word) {
			return word
		}
		return "*"
	})
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

// Portless takes the ports out of the addresses in a text.
func Portless(text string) string { return port.ReplaceAllString(text, "$1") }

// Page is an address's folded path.
func Page(url string) string {
	_, _, path := Split(url)
	return Fold(path)
}

// Request names a request. Its host is left out if it is that of base.
func Request(x *browserhostv1.Exchange, base string) string {
	host, _, _ := Split(x.GetUrl())
	if own, _, _ := Split(base); host == own {
		host = ""
	}
	return x.GetMethod() + " " + host + Page(x.GetUrl())
}

// Succeeded is true of a request that has an answer, and no error for one.
func Succeeded(x *browserhostv1.Exchange) bool {
	return x.GetStatus() > 0 && x.GetStatus() < http.StatusBadRequest
}

// Failure names a request that did not succeed, and how it did not.
func Failure(x *browserhostv1.Exchange, base string) string {
	if x.GetFailure() != "" {
		return Request(x, base) + " failed"
	}
	return fmt.Sprint(Request(x, base), " ", x.GetStatus())
}

// Console names a console error.
func Console(logged *browserhostv1.ConsoleError) string { return "console " + Fold(logged.GetText()) }

// Add puts a session's account into a footprint that has its steps, and folds their pages.
func Add(to *rcav1.Footprint, facts *browserhostv1.Facts) {
	to.Requests = map[string]uint32{}
	var noise []string
	acted := map[uint32]bool{}
	for _, input := range facts.GetInputs() {
		acted[input.GetStep()] = true
	}
	for _, x := range facts.GetExchanges() {
		kind, name := x.GetResource(), Request(x, to.GetBaseUrl())
		if kind == browserhostv1.Resource_RESOURCE_PAGE || kind == browserhostv1.Resource_RESOURCE_STEP {
			acted[x.GetStep()] = true
		}
		if _, known := to.GetRequests()[name]; Succeeded(x) && !known && len(to.GetRequests()) < most {
			to.Requests[name] = x.GetStep()
		} else if !Succeeded(x) && !x.GetCancelled() {
			noise = append(noise, Failure(x, to.GetBaseUrl()))
		}
	}
	for _, logged := range facts.GetConsoleErrors() {
		noise = append(noise, Console(logged))
	}
	slices.Sort(noise)
	noise = slices.Compact(noise)
	to.Noise = noise[:min(len(noise), most)]
	for _, step := range to.GetSteps() {
		step.Page, step.Acted = Page(step.GetPage()), acted[step.GetIndex()]
	}
}
