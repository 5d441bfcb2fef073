package flow

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Timestamp is the variable that every attempt has, also written {timestamp}.
const Timestamp = "timestamp"

// GeneratedHelp lists the generated values for a message.
const GeneratedHelp = "{timestamp}, {uuid}, {unique_email}, {random_digits}, {random_digits:4}, {today}, {today+7} and {today-1}"

const generatedNames = Timestamp + `|uuid|unique_email|random_digits(?::[1-9]\d?)?|today(?:[+-]\d{1,5})?`

var generatedName = regexp.MustCompile(`^(?:` + generatedNames + `)$`)

// IsGenerated reports whether each attempt makes up a value for that name.
func IsGenerated(name string) bool { return generatedName.MatchString(name) }

// Generate returns the values that a flow has made up for it, for an attempt
// that starts at now. mailAddress is as in Environment.
func Generate(f *corev1.Flow, now time.Time, mailAddress string) map[string]string {
	values := map[string]string{Timestamp: generate(Timestamp, now)}
	for _, text := range Templates(f) {
		for _, name := range Variables(*text) {
			if IsGenerated(name) {
				values[name] = generate(name, now)
			}
		}
	}
	if user, domain, given := strings.Cut(mailAddress, "@"); given && values[uniqueEmail] != "" {
		own, _, _ := strings.Cut(values[uniqueEmail], "@")
		values[uniqueEmail] = strings.TrimPrefix(user+"+"+own, "+") + "@" + domain
	}
	return values
}

const uniqueEmail = "unique_email"

func generate(name string, now time.Time) string {
	if offset, isDate := strings.CutPrefix(name, "today"); isDate {
		days, _ := strconv.Atoi(offset) // None is 0.
		return now.AddDate(0, 0, days).Format(time.DateOnly)
	}
	switch kind, length, _ := strings.Cut(name, ":"); kind {
	case "uuid":
		return uuid.NewString()
	case uniqueEmail:
		return fmt.Sprintf("qa-%d-%s@example.com", now.UnixMilli(), digits(4))
	case "random_digits":
		if n, err := strconv.Atoi(length); err == nil {
			return digits(n)
		}
		return digits(6)
	}
	return strconv.FormatInt(now.UnixMilli(), 10)
}

// digits never starts with 0, which a number field would drop.
func digits(n int) string {
	text := strconv.Itoa(1 + rand.IntN(9))
	for len(text) < n {
		text += strconv.Itoa(rand.IntN(10))
	}
	return text
}
