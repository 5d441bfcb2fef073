package heal

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// An address is where a link leads: its host, the segments of its path, its
// query's pairs and its fragment. It is empty if the link leads nowhere.
type address []string

// tracking finds the query keys that say where a visitor came from, not where they go.
var tracking = regexp.MustCompile(`^(utm_|ref|source$|src$|from|return|redirect|next$|trk|promo|session|token|csrf|_|v$)`)

func readAddress(href string) address {
	u, err := url.Parse(strings.ToLower(clip(href, longestText)))
	if err != nil || u.Scheme == "javascript" || strings.HasSuffix(href, "#") {
		return nil
	}
	var pairs []string
	for key, values := range u.Query() {
		if !tracking.MatchString(key) {
			pairs = append(pairs, key+"="+values[0])
		}
	}
	slices.Sort(pairs)
	parts := slices.Concat([]string{strings.TrimPrefix(u.Host, "www."), u.Opaque}, strings.Split(u.Path, "/"), pairs, strings.Split(strings.TrimPrefix(u.Fragment, "!"), "/"))
	if parts = where(parts, func(part string) bool { return part != "" }); len(parts) == 0 && u.Path == "/" {
		return address{"/"}
	}
	return parts[:min(len(parts), 20)]
}

func (a address) same(other address) bool { return len(a) > 0 && slices.Equal(a, other) }

func (a address) differs(other address) bool {
	return len(a) > 0 && len(other) > 0 && !slices.Equal(a, other)
}

// swapped returns the one part in which two addresses of the same shape differ, as in /orders/7/edit and /orders/8/edit.
func (a address) swapped(other address) (before, after string) {
	if c := changeOf(a, other); len(c.kept) > 0 && len(c.dropped) == 1 && len(c.added) == 1 && slices.Index(a, c.dropped[0]) == slices.Index(other, c.added[0]) && a[0] == other[0] {
		return c.dropped[0], c.added[0]
	}
	return "", ""
}
