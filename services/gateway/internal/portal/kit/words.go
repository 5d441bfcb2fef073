package kit

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Span words a length of time.
func Span(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 59950*time.Millisecond:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	d = d.Round(time.Second)
	return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
}

func relative(t time.Time) string {
	gap, around := time.Since(t), "%s ago"
	if gap < 0 {
		gap, around = -gap, "in %s"
	}
	switch {
	case gap < time.Minute && t.Before(time.Now()):
		return "just now"
	case gap < time.Hour:
		return fmt.Sprintf(around, fmt.Sprintf("%d min", max(1, gap/time.Minute)))
	case gap < 48*time.Hour:
		return fmt.Sprintf(around, fmt.Sprintf("%d h", gap/time.Hour))
	}
	return t.Format("2 Jan 2006")
}

// Word names a value of an enum in lower case, without its prefix.
func Word(value protoreflect.Enum) string { return word(value.Descriptor(), value.Number()) }

func word(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if value == nil || number == 0 {
		return ""
	}
	prefix := strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(string(value.Name()), prefix), "_", " "))
}

// Capital takes a text that starts in ASCII.
func Capital(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// A look is how a status is shown.
type look struct{ word, tone, icon string }

var looks = map[corev1.Status]look{
	corev1.Status_STATUS_PASS: {"Passed", "good", "pass"}, corev1.Status_STATUS_FAIL: {"Failed", "bad", "fail"}, corev1.Status_STATUS_ERROR: {"Error", "warn", "alert"},
	corev1.Status_STATUS_SIMULATED: {"Simulated", "quiet", "skip"},
	corev1.Status_STATUS_SKIPPED:   {"Skipped", "quiet", "skip"}, corev1.Status_STATUS_QUEUED: {"Queued", "quiet", "wait"}, corev1.Status_STATUS_RUNNING: {"Running", "busy", "run"},
	corev1.Status_STATUS_AWAITING_APPROVAL: {"Needs approval", "warn", "clock"},
}

// Tone is the class that colours a status.
func Tone(s corev1.Status) string { return looks[s].tone }

// Statuses are the options of a filter.
func Statuses() (all []Option) {
	for s := corev1.Status_STATUS_PASS; looks[s].word != ""; s++ {
		all = append(all, Option{Word(s), looks[s].word})
	}
	return all
}

// StatusOf reads such a filter's value. It is unspecified for any other.
func StatusOf(value string) corev1.Status {
	return corev1.Status(corev1.Status_value["STATUS_"+strings.ToUpper(strings.ReplaceAll(value, " ", "_"))])
}
