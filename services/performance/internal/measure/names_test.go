package measure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	for label, want := range map[string]string{
		"GET https://u:p@a.test/v2/users/17/orders?token=x": "GET https://a.test/v2/users/{id}/orders",
		"/carts/3f2b8c1e-9a4d-4e7b-8f10-2c6d5e7a9b01/items": "/carts/{id}/items",
		"/reset/Zk3xQ9vLp2RtY7mWc4Hs":                       "/reset/{id}",
		"/files/507f1f77bcf86cd799439011#key=1":             "/files/{id}",
		"/users/ann@a.test":                                 "/users/{id}",
		"search?q=tea":                                      "search",
		`{"api_key": "abcd1234"}`:                           `{"api_key": "{hidden}"}`,
		"T01_OpenHomePage_Step2":                            "T01_OpenHomePage_Step2",
		"/getCustomerAccountBalanceById":                    "/getCustomerAccountBalanceById",
		"TC02-SearchForProductAndAddToCart-01":              "TC02-SearchForProductAndAddToCart-01",
		"S01SearchForProductAndAddToTheBasket":              "S01SearchForProductAndAddToTheBasket",
		"Is the token valid?":                               "Is the token valid?",
		"two\n  lines":                                      "two lines",
		"":                                                  Unnamed,
	} {
		assert.Equal(t, want, generalize(label))
	}
}

func TestSummariesKeepEndpointsApartThatReadTheSame(t *testing.T) {
	run := NewRun("Locust")
	assert.Equal(t, "/find", run.Endpoint(Request, "/find?q=a").Name)
	assert.Equal(t, "/find (2)", run.Endpoint(Request, "/find?q=b").Name)
}
