package measure

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/redact"
)

// Unnamed stands for a name that a file leaves empty.
const Unnamed = "(no name)"

const longestLabel, longestName = 2000, 160

var (
	userInfo = regexp.MustCompile(`://[^/\s]*@`)
	// query also takes a fragment, and path parameters such as ";jsessionid=".
	query      = regexp.MustCompile(`(/[^\s?#;"]*)[?#;][^\s"]+|\?[^\s"=]*=[^\s"]*`)
	credential = regexp.MustCompile(`(?i)(\bbearer |(?:token|secret|password|passwd|api[_-]?key|session_?id)"? ?(?:=|":) ?"?)[^\s"&,]{4,}`)
	longWord   = regexp.MustCompile(`[\w-]{16,}`)
	word       = regexp.MustCompile(`[A-Z][a-z]{2,}|[a-z]{4,}|[A-Z]{4,}|_`)
	identifier = regexp.MustCompile(`^(\d+|[[:xdigit:]-]*\d[[:xdigit:]-]{11,}|[^@ ]+(@|%40)[^@ ]+\.\w+)$`)
	localPort  = regexp.MustCompile(`:\d+->`)
	badStatus  = regexp.MustCompile(`^[45]\d\d$`)
)

// Scrub makes a file's text one short line, with no query, no credentials and nothing that looks like a token.
func Scrub(text string) string {
	text = userInfo.ReplaceAllString(strings.ToValidUTF8(text[:min(len(text), longestLabel)], "\ufffd"), "://")
	text = credential.ReplaceAllString(query.ReplaceAllString(text, "$1"), "$1{hidden}")
	text = longWord.ReplaceAllStringFunc(text, func(each string) string {
		if isRandom(each) {
			return "{id}"
		}
		return each
	})
	return cmp.Or(strings.Clone(digest.Clip(strings.Join(strings.Fields(text), " "), longestName)), Unnamed)
}

// isRandom tells a token from a name such as "T01_OpenHomePage_Step2", most of which is words.
func isRandom(text string) bool {
	spelled := len(text) - len(word.ReplaceAllString(text, ""))
	return redact.IsToken("", text) && spelled < len(text)*3/5
}

// generalize gives one name to URLs that differ only by their ids.
func generalize(label string) string {
	parts := strings.Split(Scrub(label), "/")
	for i := 1; i < len(parts); i++ {
		if identifier.MatchString(parts[i]) {
			parts[i] = "{id}"
		}
	}
	return strings.Join(parts, "/")
}

// Reason words a failure so that those of one kind read the same. Either part may be empty.
func Reason(status, message string) string {
	switch {
	case badStatus.MatchString(status):
		return "HTTP " + status
	case strings.TrimSpace(message) != "":
		return generalize(localPort.ReplaceAllString(message[:min(len(message), longestLabel)], "->"))
	case status == "" || status == "0":
		return "no reason recorded"
	}
	return "status " + Scrub(status)
}
