package lesson

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestARewordingIsFollowedOnlyIfItIsFaithful(t *testing.T) {
	const actions, check = false, true
	for _, c := range []struct {
		step, reworded string
		isCheck        bool
		want           string
	}{
		{"Tippe 'Bonn' in Stadt und drücke Enter", "Type 'Bonn' in the 'Stadt' field; Press Enter", actions, "same"},
		{"Gehe zu /konto", "Navigate to /konto", actions, "same"},
		{"'Fehler' darf nicht erscheinen", "Verify 'Fehler' is not shown", check, "same"},
		{"Klicke 'Los' und prüfe, ob alles stimmt", "Click 'Los'; Verify everything is right", actions, "Click 'Los'; Judge: Verify everything is right"},

		{"'Fehler' darf nicht erscheinen", "Verify 'Fehler' is shown", check, Judge},
		{"'Fehler' muss erscheinen", "Verify 'Error' is shown", check, Judge},
		{"Es gibt keinen Löschknopf", "Verify 'Delete' is not shown", check, Judge},
		{"The word 'Total' comes up in red ink", "Verify 'Total' is shown", check, Judge},
		{"Die Summe 'Netto' beträgt 30", "Verify 'Netto' is shown", check, Judge},
		{"'Los' muss erscheinen", "Click 'Los'", check, Judge},
		{"Gib eine Stadt ein", "Type 'Paris' in the 'Stadt' field", actions, Goal},
		{"Gehe zur Kasse", "Navigate to /checkout", actions, Goal},
		{"Kauf etwas", "Wait for the page to load", actions, Goal},
		{"Kauf etwas", "Never: buy", actions, Goal},
		{"Räum auf", "DELETE /api/users", actions, Goal},
		{"Tippe deinen Namen", "Type ${PASSWORD} in the 'Name' field", actions, Goal},
		{"Poke 'Save', which should do it", "Click 'Save'", actions, Goal},
	} {
		want := map[string]string{"same": c.reworded, Judge: Judge + c.step, Goal: Goal + c.step}[c.want]
		if want == "" {
			want = c.want
		}
		assert.Equal(t, want, strings.Join(Settle(c.step, strings.Split(c.reworded, "; "), c.isCheck), "; "), c.step)
	}
}

func TestWhatTakesNoModelToRead(t *testing.T) {
	for step, want := range map[string]string{
		"Verify the total is correct":                    "Judge: Verify the total is correct",
		"Verify the total is correct, then click Pay":    "",
		"Do NOT submit payment.":                         "Never: Do NOT submit payment.",
		"Don't fill in the email and click Submit":       "",
		"Do not see any error":                           "",
		"Click the thing that prints":                    "Click 'the thing that prints'",
		"Click the thing that prints and the next":       "",
		"goal: buy a mug, then verify 'Thanks' is shown": "Goal: buy a mug; verify 'Thanks' is shown",
		"Goal: buy a mug and ensure it looks right":      "Goal: buy a mug; Judge: ensure it looks right",
	} {
		assert.Equal(t, want, strings.Join(Plain(step, false), "; "), step)
	}
}

func TestACheckThatOnlyTheTranslationShowsIsKept(t *testing.T) {
	const english = "Click 'Los' and check that a confirmation appears"
	assert.Equal(t, []string{"Click 'Los'", "Judge: check that a confirmation appears"}, WithClaim([]string{"Click 'Los'"}, english))
	assert.Len(t, WithClaim([]string{"Click 'Los'", "Verify 'Ja' is shown"}, english), 2)
	assert.Len(t, WithClaim([]string{"Click 'Los'"}, "Click 'Los'"), 1)
}

func TestAModelsOwnNameForAThingProvesNothing(t *testing.T) {
	all := Read("Klicke 'Los' und dann den Warenkorb", []string{"Click 'Los'", "Click 'Cart'"})
	assert.False(t, all[0].GetInteract().GetTarget().GetTentative())
	assert.True(t, all[1].GetInteract().GetTarget().GetTentative())
	assert.Nil(t, Read("x", []string{"Frobnicate"}))
}

func TestProhibitions(t *testing.T) {
	for step, want := range map[string][]string{
		"Screenshot: the checkout page (do NOT submit payment)": {"do NOT submit payment"},
		"Type 'x' in Name, but don't click 'Save'":              {"don't click 'Save'"},
		"Check out without paying":                              {"without paying"},
		"Verify the rows do not change":                         nil,
		"Click 'Do not ask again'":                              nil,
	} {
		assert.Equal(t, want, Prohibitions(step), step)
	}
	for _, c := range []struct {
		prohibition, button string
		takesCard, want     bool
	}{
		{"do NOT submit payment", "Pay $9.00 now", false, true},
		{"do NOT submit payment", "Complete purchase", false, true},
		{"without paying", "Start plan", true, true},
		{"do not place the order", "Confirm order", false, true},
		{"don't click 'Save'", "Save changes", false, true},
		{"never delete the account", "Remove my account", false, true},
		{"do NOT submit payment", "Proceed to checkout", false, false},
		{"do NOT submit payment", "Add to cart", false, false},
		{"never delete the account", "Account", false, false},
	} {
		assert.Equal(t, c.want, Forbids(c.prohibition, &corev1.Signals{Role: "button", Name: c.button, Submits: true}, c.takesCard), "%v", c)
	}
}

func TestOnlyWhatWillStayTrueIsRemembered(t *testing.T) {
	values := map[string]string{"user": "Maria", "unique_email": "qa-17@example.com"}
	for _, c := range [][3]string{
		{"Verify the order was placed", "Thank you, Maria", "Verify 'Thank you, ${user}' is shown"},
		{"Verify the mail went out", "Sent to qa-17@example.com", "Verify 'Sent to ${unique_email}' is shown"},
		{"Verify the price went through", "It's ${x}", "Verify 'It's $${x}' is shown"},
		{"Verify an order id was made", "Your order is A-58213", ""},
		{"Verify the total is correct", "Total $14", ""},
		{"Verify the customer was charged $25.00", "Payment received", ""},
		{"Verify 'Ann' was thanked", "Thank you", ""},
		{"Verify no error came up", "Welcome", ""},
		{"Verify ${user} is greeted", "Welcome back", ""},
	} {
		assert.Equal(t, c[2], Proof(c[0], c[1], values), c[0])
	}
	assert.Equal(t, []string{"Verify 'Your payment of' is shown", "Verify 'succeeded' is shown"}, Ending("Your payment of $120 succeeded", values))
	assert.Empty(t, Ending("Order #1042", values))
	assert.Equal(t, Given("Buy ${user}", []string{"Click '${user}'"}, values, nil), Given("Buy ${user}", []string{"Click '${user}'"}, nil, nil))
	assert.NotEqual(t, Given("Buy ${user}", nil, values, nil), Given("Buy ${user}", nil, nil, nil))
}
