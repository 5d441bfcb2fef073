package browserhost

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFieldMayReformatButNotLoseText(t *testing.T) {
	for typed, forms := range map[string]struct{ same, other []string }{
		"5551234567": {[]string{"(555) 123-4567", "+1 555 123 4567"}, []string{"555123456", "15551234567", ""}},
		"1200":       {[]string{"$1,200.00", "1.200,00 €", "1200 kg"}, []string{"120", "12000", "$1,200.50"}},
		"-1.5":       {[]string{"-1.50", "-1,5"}, []string{"1.5", "-15"}},
		"0":          {[]string{"0.00"}, []string{"", "10"}},
		"O'Brien":    {[]string{"O’BRIEN"}, []string{"OBrien", "O'Brie", "Mr O'Brien"}},
		"Big News":   {[]string{"big-news", "@bignews"}, []string{"Big", "Big Newss"}},
		"a@b.io":     {[]string{"A@B.IO"}, []string{"ab.io"}},
		"2026-01-31": {[]string{"Jan 31, 2026", "31/01/2026"}, []string{"Jan 30, 2026"}},
		"1/2/2026":   {[]string{"01/02/2026"}, []string{"01/20/2026"}},
		"":           {[]string{"(___) ___", "$0.00", "+7(", "dd/mm/yyyy"}, []string{"a", "1"}},
	} {
		for _, held := range forms.same {
			assert.True(t, reading{Value: held}.took(typed), "%q for %q", held, typed)
		}
		for _, held := range forms.other {
			assert.False(t, reading{Value: held}.took(typed), "%q for %q", held, typed)
		}
	}
	assert.True(t, reading{Value: "blue", Chips: []string{"Red ×"}}.took("red, blue"))
	assert.False(t, reading{Chips: []string{"Red"}}.took("red, blue"))
	assert.False(t, reading{Chips: []string{"red is not allowed"}}.took("red"))
}

func TestPickersReadWhatPeopleWrite(t *testing.T) {
	for written, want := range map[string]string{
		"date 2026/1/5":                          "2026-01-05",
		"date Monday, the 5th of January 2026":   "2026-01-05",
		"date Sept. 3, 2026":                     "2026-09-03",
		"date 31.01.2026":                        "2026-01-31",
		"date 01/31/2026":                        "2026-01-31",
		"date 03/03/2026":                        "2026-03-03",
		"date 01/02/2026":                        "2026-02-01 2026-01-02",
		"date 30 February 2026":                  "",
		"date 1/2/26":                            "",
		"time 12 a.m.":                           "00:00",
		"time 9.05":                              "09:05",
		"time noon":                              "12:00",
		"time 14:30:15":                          "14:30:15",
		"time 25:00":                             "",
		"month 03/2026":                          "2026-03",
		"week week 5, 2026":                      "2026-W05",
		"datetime-local 2026-01-31T14:30":        "2026-01-31T14:30",
		"datetime-local 31 January 2026 2:30 PM": "2026-01-31T14:30",
		"datetime-local 31 January 2026":         "",
	} {
		kind, text, _ := strings.Cut(written, " ")
		assert.Equal(t, want, strings.Join(pickers[kind].read(text), " "), written)
	}
}

func TestDownloadsAreReadAsTheyWereSaved(t *testing.T) {
	for _, saved := range []string{"Tromsø", "\ufeffTromsø", "Troms\xf8", "\xff\xfeT\x00r\x00o\x00m\x00s\x00\xf8\x00"} {
		assert.Equal(t, "Tromsø", decodeText([]byte(saved)))
	}
}

// The script's files share one scope, in which a second function of a name silently replaces the first.
func TestNoTwoFunctionsOfTheScriptShareAName(t *testing.T) {
	names := regexp.MustCompile(`(?m)function \w+\(`).FindAllString(regexp.MustCompile(`(?m)^ .*`).ReplaceAllString(pageScript, ""), -1)
	slices.Sort(names)
	assert.Greater(t, len(names), 100)
	assert.Equal(t, slices.Compact(slices.Clone(names)), names)
}
