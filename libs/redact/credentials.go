package redact

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/secret"
)

var (
	cookieMark     = secret.Reference("cookie")
	credentialMark = secret.Reference("credential")

	keyHeader  = regexp.MustCompile(`(?i)(^|-)((access|app|application|auth|client|functions|master|subscription)-key|auth|authentication|jwt|session(-id)?)$`)
	authScheme = regexp.MustCompile(`^[A-Za-z][\w-]{1,19} +`)
	tokenName  = regexp.MustCompile(`(?i)sess|sid\b|token|auth|srf|jwt|key|secret`)
)

// IsCredential reports whether a header of that name carries cookies, a token or a key.
func IsCredential(header string) bool {
	return (secret.IsSensitive(header) || keyHeader.MatchString(header)) && !strings.HasPrefix(strings.ToLower(header), "access-control-")
}

// IsToken reports whether the value of a cookie or a header can be told
// wherever it is repeated. A language, a time zone or a date cannot.
func IsToken(name, value string) bool {
	const shortestNamed, shortest, leastTurns = 8, 16, 4
	if len(value) < shortestNamed || strings.ContainsFunc(value, unicode.IsSpace) || strings.Contains(value, "://") || value[0] == '/' && len(value) < 2*shortest {
		return false
	}
	if tokenName.MatchString(name) && (len(value) >= shortest || strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)) {
		return true
	}
	// Random text keeps turning from letters to digits, and from small letters to capitals.
	turns, last := 0, ' '
	for _, c := range value {
		if unicode.IsLower(last) && unicode.IsUpper(c) || unicode.IsLetter(last) && unicode.IsDigit(c) || unicode.IsDigit(last) && unicode.IsLetter(c) {
			turns++
		}
		last = c
	}
	return len(value) >= shortest && turns >= leastTurns
}

// A swap gives what is to stand for a credential's value.
type swap func(name, value, mark string) string

// swapCredentials goes over a header's value. It leaves the names and attributes of cookies, and a scheme.
func swapCredentials(header, value string, replace swap) string {
	cookie := func(pair string) string {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			return replace("", pair, cookieMark)
		}
		return name + "=" + replace(strings.TrimSpace(name), value, cookieMark)
	}
	lines := strings.Split(value, "\n")
	for i, line := range lines {
		switch parts := strings.Split(line, ";"); strings.ToLower(header) {
		case "cookie":
			for j, pair := range parts {
				parts[j] = cookie(pair)
			}
			lines[i] = strings.Join(parts, ";")
		case "set-cookie":
			parts[0] = cookie(parts[0])
			lines[i] = strings.Join(parts, ";")
		default:
			scheme := ""
			if strings.HasSuffix(strings.ToLower(header), "authorization") {
				scheme = authScheme.FindString(line)
			}
			lines[i] = scheme + replace(header, line[len(scheme):], credentialMark)
		}
	}
	return strings.Join(lines, "\n")
}

// swapInExchange goes over the credentials of a HAR entry, which is also how a trace records a request.
func swapInExchange(entry object, replace swap) {
	for _, side := range []string{"request", "response"} {
		for _, header := range entry.object(side).objects("headers") {
			if name := header.text("name"); IsCredential(name) {
				header["value"] = swapCredentials(name, header.text("value"), replace)
			}
		}
		for _, cookie := range entry.object(side).objects("cookies") {
			cookie["value"] = replace(cookie.text("name"), cookie.text("value"), cookieMark)
		}
	}
}

// Tokens gathers the session tokens in a recording's headers, with their marks.
type Tokens map[string]string

func (t Tokens) note(name, value, mark string) string {
	bare := strings.Trim(value, `" `)
	decoded, _ := url.PathUnescape(bare) // It is empty if the value is not escaped that way.
	for _, form := range []string{bare, strings.Trim(decoded, `"`)} {
		if IsToken(name, form) {
			t[form] = mark
		}
	}
	if basic, err := base64.StdEncoding.DecodeString(bare); err == nil && mark == credentialMark {
		if _, password, _ := strings.Cut(string(basic), ":"); IsToken(name, password) {
			t[password] = mark
		}
	}
	return value
}

// Evidence redacts the files of one session.
type Evidence struct {
	Redactor
	masksCredentials bool
}

// Masking returns an Evidence that also masks the values of cookies and of
// authorization headers, and those tokens wherever else they are.
func (e Evidence) Masking(tokens Tokens) Evidence {
	return Evidence{Redactor: e.with(tokens), masksCredentials: true}
}

// mask keeps the mark of a named secret, which says more than its own.
func mask(_, value, mark string) string {
	if value == "" || secret.IsReference(value) {
		return value
	}
	return mark
}
