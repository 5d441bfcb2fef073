package address

import (
	"errors"
	"regexp"
	"strings"
)

var stars = regexp.MustCompile(`(?:\\\*)+`)

// Pattern returns the expression, in a syntax that Go and JavaScript share, for the URLs that a person
// means by a path, a host or a URL. "*" stands for any characters. The query counts only if the pattern has one.
func Pattern(text string) (*regexp.Regexp, error) {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text, " \t\r\n") {
		return nil, errors.New("a URL pattern is one word, such as /api/rates, *.png or ads.example.com")
	}
	const scheme, port = `https?://`, `(?::\d+)?`
	anything, query := `[^?]*`, `(?:\?.*)?`
	if strings.Contains(text, "?") {
		anything, query = `.*`, ""
	}
	glob := func(part, star string) string { return stars.ReplaceAllLiteralString(regexp.QuoteMeta(part), star) }
	// A host stands for its subdomains and, with no path, for all its pages.
	onHost := func(text string) string {
		host, path, _ := strings.Cut(text, "/")
		if path == "" {
			path = "*"
		}
		return `(?:[^/]*\.)?` + glob(strings.ToLower(strings.TrimPrefix(host, "*.")), `[^/]*`) + port + "/" + glob(path, anything)
	}
	source := scheme + onHost(text) + `|[^?]*/` + glob(text, anything)
	if given, rest, whole := strings.Cut(text, "://"); whole {
		source = glob(strings.ToLower(given), `\w*`) + "://" + onHost(rest)
	} else if text[0] == '/' {
		source = scheme + `[^/]+` + glob(text, anything)
	} else if text[0] == '*' {
		source = scheme + onHost(text) + "|" + glob(text, anything)
	}
	return regexp.Compile(`^(?:` + source + `)` + query + `$`)
}
