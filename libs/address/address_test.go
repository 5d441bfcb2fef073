package address

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct{ base, ref, want string }{
		{"http://h:1", "/a?b#c", "http://h:1/a?b#c"},
		{"http://h/", "a.html", "http://h/a.html"},
		{"http://h/app?x=1", "", "http://h/app?x=1"},
		{"http://h/app/", "/login", "http://h/app/login"},
		{"http://h/app", "/app/login", "http://h/app/login"},
		{"http://h/app", "/apples", "http://h/app/apples"},
		{"http://h/v1.2", "/a", "http://h/v1.2/a"},
		{"http://h/app/index.php", "/a", "http://h/app/a"},
		{"http://h/app/index.php", "/", "http://h/app/index.php"},
		{"http://h", "#/active", "http://h/#/active"},
		{"http://h", "//other/a", "http://h/other/a"},
		{"", "HTTPS://x/a", "HTTPS://x/a"},
		{"", "localhost:3000/a", "http://localhost:3000/a"},
		{"http://h", "example.com", "https://example.com"},
	} {
		got, err := Resolve(c.base, c.ref)
		assert.NoError(t, err)
		assert.Equal(t, c.want, got, c)
	}
}

func TestResolveRefuses(t *testing.T) {
	_, err := Resolve("", "/a")
	assert.ErrorIs(t, err, ErrNoBase)
	for _, ref := range []string{"file:///a", "javascript:alert(1)", "chrome://version", "view-source:http://h"} {
		_, err := Resolve("http://h", ref)
		assert.ErrorContains(t, err, "not an http or https address", ref)
	}
}

func TestAnotherSitesFailureIsNotTheApplications(t *testing.T) {
	assert.True(t, SameSite("https://app.shop.example/a", "https://api.shop.example:8443/b"))
	assert.True(t, SameSite("http://localhost:3000", "http://127.0.0.1:8000"))
	assert.False(t, SameSite("https://shop.example", "https://ads.example"))
	assert.False(t, SameSite("https://shop.co.uk", "https://ads.co.uk"))
	assert.False(t, SameSite("http://192.0.2.1", "http://198.51.2.1"))
}
