package browserhost

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/outcome"
)

// pickers are the inputs that take one form of value, whatever they display.
// read gives each value in that form that a text could mean.
var pickers = map[string]struct {
	read    func(string) []string
	example string
}{
	"date":           {readDates, "2026-01-31 or 31 January 2026"},
	"time":           {readTime, "14:30 or 2:30 pm"},
	"datetime-local": {readDateTimes, "2026-01-31 14:30"},
	"month":          {readMonth, "2026-01 or January 2026"},
	"week":           {readWeek, "2026-W05 or week 5 2026"},
	"color":          {nil, "#00aabb or teal"}, // The browser reads these.
}

func (s *session) pickValue(field *element, kind, text string) error {
	picker := pickers[kind]
	var values []string
	switch {
	case picker.read == nil:
		if err := s.ask(s.alive, field.frame, "readColour", text, &values); err != nil {
			return err
		}
	case text == "":
		values = []string{""}
	default:
		values = picker.read(text)
	}
	if len(values) == 0 {
		return refusal{outcome.Advise(outcome.Error("The field does not take a value of that form."), "write it like "+picker.example)}
	}
	if len(values) > 1 {
		return refusal{outcome.Advise(outcome.Error("%s could have the day or the month first.", outcome.Quote(s.vault.hide(text))), "write it like "+picker.example)}
	}
	if err := field.locator().Fill(values[0], playwright.LocatorFillOptions{Timeout: new(ms(s.timeout))}); err != nil {
		return err
	}
	return afterwards(func() error {
		read, err := s.readBack(field)
		if err == nil && !read.Gone && read.Value != values[0] {
			return refusal{outcome.Fail("The field did not keep the value: it holds %s.", outcome.Quote(s.vault.hide(read.Value)))}
		}
		return err
	})
}

var (
	ordinalEnding = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	dateFiller    = regexp.MustCompile(`\b(the|of|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)\b|[,./-]`)
	// timeAtEnd splits "31 Jan 2026 at 2:30 pm" and "2026-01-31T14:30".
	timeAtEnd = regexp.MustCompile(`^(.*?\d|today|tomorrow|yesterday)(?:t|,? +(?:at +)?)(\d\d?(?::\d\d){0,2} *(?:[ap]\.?m\.?)?|noon|midnight)$`)
	weekForms = regexp.MustCompile(`^(?:(\d{4})[- ]*w(?:eek)? *(\d\d?)|w(?:eek)? *(\d\d?)(?:,| of)? +(\d{4}))$`)
	nearDays  = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
)

// readAs gives, in the form out, each distinct reading of text by one of the layouts.
func readAs(text, out string, layouts ...string) []string {
	var values []string
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil && !slices.Contains(values, at.Format(out)) {
			values = append(values, at.Format(out))
		}
	}
	return values
}

func dateWords(text string) string {
	text = ordinalEnding.ReplaceAllString(strings.ToLower(text), "$1")
	return strings.Replace(strings.Join(strings.Fields(dateFiller.ReplaceAllString(text, " ")), " "), "sept ", "sep ", 1)
}

func readDates(text string) []string {
	text = dateWords(text)
	if days, ok := nearDays[text]; ok {
		return []string{time.Now().AddDate(0, 0, days).Format(time.DateOnly)}
	}
	return readAs(text, time.DateOnly, "2006 1 2", "2 1 2006", "1 2 2006", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2006 Jan 2", "2006 January 2")
}

func readMonth(text string) []string {
	return readAs(dateWords(text), "2006-01", "2006 1", "1 2006", "January 2006", "Jan 2006", "2006 January", "2006 Jan")
}

var timeWords = strings.NewReplacer("noon", "12:00", "midday", "12:00", "midnight", "0:00", "a.m.", "am", "p.m.", "pm", " ", "", ".", ":", "h", ":")

func readTime(text string) []string {
	values := readAs(timeWords.Replace(strings.ToLower(text)), time.TimeOnly, "15:04", "15:04:05", "3:04pm", "3:04:05pm", "3pm")
	for i, value := range values {
		values[i] = strings.TrimSuffix(value, ":00")
	}
	return values
}

func readDateTimes(text string) []string {
	parts := timeAtEnd.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return nil
	}
	var values []string
	for _, date := range readDates(parts[1]) {
		for _, clock := range readTime(parts[2]) {
			values = append(values, date+"T"+clock)
		}
	}
	return values
}

func readWeek(text string) []string {
	parts := weekForms.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s-W%02s", parts[1]+parts[4], parts[2]+parts[3])}
}
