// Package kit is what the portal's screens are made of: styles and scripts, forms, lists and small parts. It makes no calls.
package kit

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"sync"
)

//go:embed static
var static embed.FS

// version changes with any file's content, so a browser may keep them for good.
var version = sync.OnceValue(func() string {
	sum := sha256.New()
	files, _ := fs.Glob(static, "static/*") // They are in memory.
	for _, name := range files {
		content, _ := static.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

// AssetPattern is the route of ServeAsset.
const AssetPattern = "GET /static/{version}/{file}"

func asset(name string) string { return "/static/" + version() + "/" + name }

// ServeAsset also answers for another version, as it must while gateways are being replaced.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("version") == version() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
}

// A Link leads to Href. With none, it is only its text.
type Link struct {
	Text, Href, Icon string
	Current          bool
	// Keys is its shortcut, such as "g t".
	Keys  string
	Count int
}

// An Option is one of the things to choose from.
type Option struct{ Value, Label string }

// With returns an address with some parameters changed. pairs is names and values; an empty value takes one out.
func With(u *url.URL, pairs ...string) string {
	query := u.Query()
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: u.Path, RawQuery: query.Encode()}).String()
}
