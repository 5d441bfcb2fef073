package verification

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARequestIsNamedByTheEndOfItsPath(t *testing.T) {
	const sent = "https://shop.example/app/api/orders/12?page=2&sort=new"
	for want, fits := range map[string]bool{
		"/api/orders/12": true, "/orders/*": true, "/orders/:id": true, "/orders/{id}/": true, "/orders/12?page=2": true,
		"https://shop.example/app/api/orders/12": true,
		"/api/orders":                            false, "/orders/1": false, "/ders/12": false, "/orders/12?page=3": false, "/": false,
		"https://other.example/app/api/orders/12": false,
	} {
		assert.Equal(t, fits, sameAddress(sent, want), want)
	}
}
