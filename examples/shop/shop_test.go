package shop_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/examples/shop"
)

var everyPage = []string{
	"/", "/cart", "/signup", "/login", "/dashboard", "/settings",
	"/billing", "/billing/plans", "/billing/checkout?plan=pro", "/nowhere",
}

func TestSearchAndSort(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		for query, want := range map[string][]string{
			"":                        {"Morning Ember", "Midnight Oil", "Highland Bloom", "Cocoa Canyon", "Quiet Hours", "Harbor Mist"},
			"q=DECAF":                 {"Quiet Hours"},
			"q=dark&sort=price-asc":   {"Cocoa Canyon", "Midnight Oil"},
			"q=roast&sort=price-desc": {"Highland Bloom", "Midnight Oil", "Cocoa Canyon", "Morning Ember"},
			"q=roast&sort=name":       {"Cocoa Canyon", "Highland Bloom", "Midnight Oil", "Morning Ember"},
			"q=turnip":                nil,
		} {
			p := b.get("/?" + query)
			assert.Equal(t, want, p.all(`data-name="([^"]+)"[^>]*data-rank="\d">`), query)
			assert.Equal(t, want == nil, strings.Contains(p.body, "data-no-matches>"), query)
		}
	})
}

func TestCart(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		assert.Contains(t, b.get("/cart").text(), "Your cart is empty")
		b.post("/cart/add", "product", "morning-ember")
		b.post("/cart/add", "product", "morning-ember")
		assert.JSONEq(t, `{"count": 3, "message": "Added Midnight Oil to your cart"}`, b.post("/cart/add", "product", "midnight-oil").body)
		assert.Equal(t, http.StatusNotFound, b.post("/cart/add", "product", "tea").status)

		text := b.get("/cart").text()
		for _, want := range []string{"Cart 3", "$28.00 Remove", "$16.50 Remove", "Total $44.50"} {
			assert.Contains(t, text, want)
		}
		assert.Contains(t, b.another().get("/cart").text(), "Your cart is empty")
		assert.Contains(t, b.login().text(), "Cart 3", "the cart survives logging in")
		assert.Contains(t, b.post("/cart/remove", "product", "morning-ember").text(), "Total $16.50")
		assert.Contains(t, b.post("/cart/remove", "product", "midnight-oil").text(), "Your cart is empty")
	})
}

func TestParallelAddsAllCount(t *testing.T) {
	b := open(t, shop.Options{})
	b.get("/")
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			b.post("/cart/add", "product", "quiet-hours")
			b.get("/cart")
		})
	}
	wg.Wait()
	assert.Contains(t, b.get("/cart").text(), "Total $260.00")
}

func TestSignup(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		p := b.post("/signup", "email", "ada@example.com", "password", "long enough")
		assert.Equal(t, "/dashboard", p.path)
		assert.Contains(t, p.text(), "Welcome, ada@example.com")
		assert.JSONEq(t, "[]", b.get("/api/orders").body)
		assert.Equal(t, "/dashboard", b.another().post("/login", "email", "Ada@example.com", "password", "long enough").path)

		for _, c := range []struct{ email, password, want string }{
			{"ada", "long enough", "Enter a valid email address"},
			{"Bo <bo@example.com>", "long enough", "Enter a valid email address"},
			{strings.Repeat("a", 250) + "@example.com", "long enough", "Enter a valid email address"},
			{"bo@example.com", "2short", "Password must be at least 8 characters"},
			{"ADA@example.com", "long enough", "already exists"},
			{shop.Email, "long enough", "already exists"},
		} {
			p := b.another().post("/signup", "email", c.email, "password", c.password)
			assert.Equal(t, http.StatusUnprocessableEntity, p.status)
			assert.Contains(t, p.body, `role="alert"`)
			assert.Contains(t, p.text(), c.want)
			assert.NotContains(t, p.body, c.password)
			assert.NotContains(t, p.text(), "Welcome", "a refusal must not read as a success")
		}
	})
}

func TestLoginAndLogout(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		for _, email := range []string{shop.Email, "nobody@example.com"} {
			p := b.post("/login", "email", email, "password", "not-this-one")
			assert.Contains(t, p.text(), "Wrong email or password")
			assert.NotContains(t, p.body, "not-this-one")
		}
		assert.Contains(t, b.login().text(), "Welcome, "+shop.Email)
		assert.Contains(t, b.get("/api/orders").body, "#1042")

		assert.Contains(t, b.post("/logout").text(), "Log in")
		for _, path := range []string{"/dashboard", "/settings", "/billing", "/billing/plans", "/billing/checkout?plan=pro"} {
			assert.Equal(t, "/login", b.get(path).path, path)
		}
		assert.Equal(t, "/login", b.post("/settings").path)
		assert.Equal(t, "/login", b.post("/billing/checkout").path)
		assert.Equal(t, http.StatusUnauthorized, b.get("/api/orders").status)
	})
}

func TestRememberMeOutlastsTheBrowser(t *testing.T) {
	b := open(t, shop.Options{})
	b.get("/login")
	b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	login := func(form url.Values) *http.Cookie {
		form.Set("email", shop.Email)
		form.Set("password", shop.Password)
		resp, err := b.client.PostForm(b.server.URL+"/login", form)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		require.Len(t, resp.Cookies(), 1)
		return resp.Cookies()[0]
	}
	plain, remembered := login(url.Values{}), login(url.Values{"remember": {"on"}})
	assert.Zero(t, plain.MaxAge)
	assert.Positive(t, remembered.MaxAge)
	assert.NotEqual(t, plain.Value, remembered.Value, "each login gets a new id")
}

func TestSettings(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		values := func(p page) []string {
			return append(append(p.all(`name="display_name" value="([^"]*)"`), p.all(`selected>([^<]+)`)...), p.all(`name="(\w+)" checked`)...)
		}
		other := b.another()
		other.login()
		b.login()

		assert.Contains(t, b.post("/settings", "display_name", "<b>Sam</b>", "grind", "Filter", "newsletter", "on").text(), "Settings saved")
		refused := b.post("/settings", "display_name", " ", "grind", "Gravel").text()
		assert.Contains(t, refused, "Display name must be 1 to 60 characters")
		assert.Contains(t, refused, "Choose a grind from the list")

		reloaded := b.get("/settings")
		assert.Equal(t, []string{"&lt;b&gt;Sam&lt;/b&gt;", "Filter", "newsletter"}, values(reloaded))
		assert.NotContains(t, reloaded.text(), "Settings saved")
		assert.Contains(t, b.get("/dashboard").text(), "Filter, for <b>Sam</b>")
		assert.Equal(t, []string{"Quinn Avery", "Whole bean", "order_updates"}, values(other.get("/settings")))
	})
}

func TestBilling(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		other := b.another()
		other.login()
		b.login()
		assert.Equal(t, []string{"Starter", "Pro", "Team"}, b.get("/billing/plans").all(`>Choose (\w+)<`))
		assert.Contains(t, b.get("/billing/checkout?plan=pro").text(), "Pro plan $29.00 a month")
		assert.Equal(t, "/billing/plans", b.get("/billing/checkout?plan=gold").path)

		const card = "4000 0566 5566 5556"
		refused := b.post("/billing/checkout", "plan", "pro", "card_name", "Sam", "card_number", card, "expiry", "13/40", "cvc", "123")
		assert.Contains(t, refused.text(), "Enter the expiry as MM/YY")
		assert.NotContains(t, refused.body, card)
		assert.Contains(t, b.get("/billing").text(), "Starter $12.00")

		paid := b.post("/billing/checkout", "plan", "pro", "card_name", "Sam", "card_number", card, "expiry", "12/40", "cvc", "123")
		assert.Contains(t, paid.text(), "You are now on the Pro plan")
		assert.Contains(t, b.get("/billing").text(), "Pro $29.00")
		assert.Contains(t, other.get("/billing").text(), "Starter $12.00")
	})
}

func TestBadRequests(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		p := b.get("/nowhere")
		assert.Equal(t, http.StatusNotFound, p.status)
		assert.Contains(t, p.body, "<h1>Page not found</h1>")
		assert.Equal(t, http.StatusBadRequest, b.get("/?q=%zz").status)
		assert.Equal(t, http.StatusRequestEntityTooLarge, b.post("/signup", "email", strings.Repeat("a", 20_000)).status)
	})
}

func TestEveryLinkAndAssetIsLocalAndServed(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		b.login()
		assert.Equal(t, http.StatusOK, b.get("/favicon.ico").status)
		for _, path := range everyPage {
			for _, ref := range b.get(path).all(`(?:href|src)="([^"#]+)"`) {
				require.Regexp(t, `^/($|\w)`, ref)
				assert.Equal(t, http.StatusOK, b.get(ref).status, "%s on %s", ref, path)
			}
		}
	})
}

func TestRedesignKeepsTheWordsAndChangesTheMarkup(t *testing.T) {
	before, after := open(t, shop.Options{}), open(t, shop.Options{Redesign: true})
	for _, b := range []*browser{before, after} {
		b.login()
		b.post("/cart/add", "product", "harbor-mist")
	}
	for _, path := range everyPage {
		old, redone := before.get(path), after.get(path)
		want := strings.Replace(old.text(), "Save changes", "Save settings", 1)
		assert.ElementsMatch(t, strings.Fields(want), strings.Fields(redone.text()), path)

		const fields, hooks = `<(?:input|select) id[^>]* name="(\w+)"`, ` (?:id|class)="([^"]+)"`
		assert.ElementsMatch(t, old.all(fields), redone.all(fields), path)
		if len(old.all(fields)) > 1 {
			assert.NotEqual(t, old.all(fields), redone.all(fields), "field order on %s", path)
		}
		for _, hook := range old.all(hooks) {
			assert.NotContains(t, redone.all(hooks), hook, path)
		}
	}
}
