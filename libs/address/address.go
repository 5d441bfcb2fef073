// Package address turns the addresses that people write into URLs.
package address

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// ErrNoBase means that an address is relative and there is no base URL.
var ErrNoBase = errors.New("the flow has no base URL")

var (
	webScheme   = regexp.MustCompile(`^(?i)https?://`)
	otherScheme = regexp.MustCompile(`^(?i)([a-z][a-z0-9+.-]*://|(about|file|data|javascript|blob|chrome|view-source|mailto):)`)
	localHost   = regexp.MustCompile(`^(?i)(localhost|\d+(\.\d+){3}|[\w.-]+:\d+)(:\d+)?([/?#]|$)`)
	publicHost  = regexp.MustCompile(`^(?i)(www\.[\w.-]+|[\w.-]+\.(com|org|net|io|dev|app|edu|gov|co\.uk))([/?#]|$)`)
	pageName    = regexp.MustCompile(`\.[a-zA-Z]{2,5}$`)
)

// CheckBase returns an error unless base can be a flow's base URL.
func CheckBase(base string) error {
	u, err := url.Parse(base)
	switch {
	case err == nil && u.User != nil, err != nil && strings.Contains(base, "@"):
		return errors.New("the base URL holds a user name or password, which every report would show")
	case err != nil || !webScheme.MatchString(base) || u.Hostname() == "":
		return fmt.Errorf("the base URL %q is not a web address such as http://localhost:3000", base)
	}
	return nil
}

// Resolve returns the http or https URL that ref means; an empty ref means base.
// A path is taken from the base URL's own path, so "/login" on
// https://host/app is https://host/app/login, as is "/app/login".
func Resolve(base, ref string) (string, error) {
	switch {
	case webScheme.MatchString(ref):
		return ref, nil
	case otherScheme.MatchString(ref):
		return "", fmt.Errorf("%q is not an http or https address", ref)
	case localHost.MatchString(ref):
		return "http://" + ref, nil
	case publicHost.MatchString(ref):
		return "https://" + ref, nil
	case base == "":
		return "", ErrNoBase
	case ref == "":
		return base, nil
	}
	u, err := url.Parse(base)
	if err != nil {
		return "", CheckBase(base)
	}
	origin, folder := u.Scheme+"://"+u.Host, u.EscapedPath()
	if ref[0] == '#' || ref[0] == '?' {
		return origin + "/" + strings.TrimPrefix(folder, "/") + ref, nil
	}
	if pageName.MatchString(folder) {
		if ref == "/" {
			return base, nil
		}
		folder = path.Dir(folder) // The base names a page, such as /app/index.php.
	}
	folder = strings.TrimSuffix(folder, "/")
	ref = "/" + strings.TrimLeft(strings.TrimPrefix(ref, "./"), "/")
	if rest, ok := strings.CutPrefix(ref, folder); ok && (rest == "" || strings.ContainsAny(rest[:1], "/?#")) {
		return origin + ref, nil
	}
	return origin + folder + ref, nil
}
