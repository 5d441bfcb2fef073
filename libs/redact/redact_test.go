package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const value = `p&ss "wörd"/<1>+\!`

var redactor = New(map[string]string{value: "⟦pw⟧", "1234": "⟦pin⟧", "pw": "⟦short⟧"})

func inJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded[1 : len(encoded)-1])
}

func TestEveryEncodingIsReplaced(t *testing.T) {
	for _, encoded := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)), strings.ToLower(url.QueryEscape(value)),
		`p&ss%20%22w%C3%B6rd%22/%3C1%3E+\!`, // As the address bar has it.
		inJSON(value), inJSON(inJSON(value)), `p&ss \"w\u00F6rd\"\/<1>+\\!`, url.QueryEscape(`p&ss \"wörd\"/<1>+\\!`),
		html.EscapeString(value), `p&amp;ss &quot;w&#xF6;rd&quot;/&lt;1&gt;&#43;\!`, inJSON(html.EscapeString(value)),
		base64.StdEncoding.EncodeToString([]byte(value)), strings.ReplaceAll(html.EscapeString(value), " ", "&nbsp;"),
	} {
		assert.Equal(t, "(⟦pw⟧)", redactor.String("("+encoded+")"), encoded)
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		got := redactor.String(base64.StdEncoding.EncodeToString([]byte(user + value + "!")))
		assert.Regexp(t, `^.{2,6}⟦pw⟧.{0,5}$`, got)
	}
}

func TestAnAlteredValueHasAnotherMark(t *testing.T) {
	for _, altered := range []string{`p&ss ""wörd""/<1>+\!`, `p&ss _wörd___1_+_!`, `p&ss "wörd"/<1> \!`} {
		assert.Equal(t, "⟦pw~⟧", redactor.String(redactor.Everywhere().String(altered)), altered)
	}
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	assert.Equal(t, "pin=⟦pin⟧ id=912345 pwd", redactor.String("pin=1234 id=912345 pwd"))
	assert.Equal(t, "⟦pw⟧", redactor.String(redactor.String(value)), "a mark is not redacted again")
	assert.Equal(t, "p&ss", redactor.String("p&ss"))
}

func TestOverlappingValuesLeaveNoPart(t *testing.T) {
	r := New(map[string]string{"alpha-beta": "⟦a⟧", "beta-gamma": "⟦b⟧", "alpha-beta-long": "⟦c⟧"})
	assert.Equal(t, "⟦a⟧ ⟦c⟧", r.String("alpha-beta-gamma alpha-beta-long"))
}

func TestEncodingsInsideOneAnother(t *testing.T) {
	inBase64 := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	object := `{"sub":"ann","pw":"` + inJSON(value) + `"}`
	for _, encoded := range []string{
		inBase64(object), "/reset/" + inBase64(object), "eyJhbGciOiJub25lIn0." + inBase64(object) + ".x", inBase64(inBase64(object)),
		url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(object)))), html.EscapeString(inJSON(url.QueryEscape(object))),
		inBase64("p&ss \"w\xf6rd\"/<1>+\\!"), // As btoa has it.
	} {
		assert.Contains(t, redactor.String(encoded), "⟦pw⟧", encoded)
	}
}

func TestAValueThatLooksEscaped(t *testing.T) {
	const odd = `a%41&amp;\nb\`
	r := New(map[string]string{odd: "⟦odd⟧", "50%25off": "⟦sale⟧"})
	for _, encoded := range []string{odd, inJSON(odd), url.QueryEscape(odd), html.EscapeString(odd), url.QueryEscape(inJSON(odd))} {
		assert.Regexp(t, `^"⟦odd⟧(\\|%5C)*"$`, r.String(`"`+encoded+`"`), encoded)
	}
	assert.Equal(t, "50%off &amp; more", r.Everywhere().String("50%off &amp; more"), "a check must not take that for the secret")
}

// In each case, ~ is where the value is replaced and # where it stays.
func TestAPlainValueIsReplacedWhereItIsThePassword(t *testing.T) {
	always := []string{
		"~", "u=ann&pw=~&x=1", `{"code":"~"}`, `["ann","~"]`, `fill("~")`, "Type '~' in Code", "{code: ~}", "http://ann:~@host/", "<password>~</password>",
		"name=\"c\"\r\n\r\n~\r\n--x", "%7B%22c%22%3A%22~%22%7D", `{\"c\":\"~\"}`, `<input value="~">`, "The password is ~.", `<input type="#" name="#">`, "x#x",
	}
	for value, cases := range map[string][]string{
		"admin":     {"the # panel", "/#/users", "#@example.com", `{"#":true,"role":"#"}`, "q=#+panel", ".# {}"},
		"password":  {`{"#":"~"}`, "#=~", "Forgot your #?", "${#}"},
		"1234":      {"Got ~.", "/orders/#", "0.#", "9#"},
		"swordfish": {"Got ~.", "/reset/~", `{"~":1}`, "#es"},
	} {
		r := New(map[string]string{value: "⟦password⟧"})
		for _, each := range append(cases, always...) {
			fill := func(replaced string) string { return strings.NewReplacer("~", replaced, "#", value).Replace(each) }
			assert.Equal(t, fill("⟦password⟧"), r.String(fill(value)))
			assert.Equal(t, fill("⟦password⟧"), r.String(fill("⟦password⟧")))
		}
	}
	r := New(map[string]string{"admin": "⟦a⟧", "654321": "⟦n⟧"})
	assert.NotContains(t, r.String("Basic "+base64.StdEncoding.EncodeToString([]byte("ann:admin"))), "ZG1pb")
	assert.Equal(t, "tried ⟦a⟧ at /admin", r.InProse().String("tried admin at /admin"))
	assert.Equal(t, "tried ⟦a⟧ at /⟦a⟧", r.Everywhere().String("tried admin at /admin"))
	assert.Equal(t, `{"pin": "⟦n⟧", "at": 1765432100}`, r.String(`{"pin": 654321, "at": 1765432100}`))
}

func TestValuesThatBeginAlikeAreAllFound(t *testing.T) {
	marks, text := map[string]string{}, ""
	for i := range 2000 {
		token := fmt.Sprintf("eyJhbGciOiJub25lIn0-%d", i)
		marks[token], text = fmt.Sprintf("⟦t%d⟧", i), text+token+" "
	}
	for i, mark := range strings.Fields(New(marks).String(text)) {
		require.Equal(t, fmt.Sprintf("⟦t%d⟧", i), mark)
	}
}

func FuzzNoValueIsLeft(f *testing.F) {
	f.Add(`a\`, "s3cret&\"x y", "%2")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		if !utf8.ValidString(value) || kindOf(value) != distinctive || strings.TrimSpace(value) == "" || strings.Contains(before+value+after, "⟦") {
			t.Skip()
		}
		r := New(map[string]string{value: "⟦s⟧"})
		assert.NotContains(t, r.String(before+value+after), value)
		for _, encoded := range []string{inJSON(value), url.QueryEscape(value), base64.StdEncoding.EncodeToString([]byte("u:" + value))} {
			assert.Contains(t, r.String(`"`+encoded+`"`), "⟦s⟧", encoded)
		}
	})
}
