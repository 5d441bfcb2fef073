package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// mostInSlack is how many flows a message names.
const mostInSlack = 20

// A SlackMessage is text of which parts are bold. It is sent as rich text, in which no
// name can be a mention, a link or markup, and as escaped text for notifications.
type SlackMessage struct {
	text     strings.Builder
	elements []map[string]any
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Add appends text.
func (m *SlackMessage) Add(format string, args ...any) { m.add(fmt.Sprintf(format, args...), "") }

// Bold appends one line's worth of text in bold.
func (m *SlackMessage) Bold(text string) { m.add(oneLine(text), "*") }

func (m *SlackMessage) add(text, mark string) {
	if text != "" {
		m.text.WriteString(mark + slackEscapes.Replace(text) + mark)
		m.elements = append(m.elements, map[string]any{"type": "text", "text": text, "style": map[string]bool{"bold": mark != ""}})
	}
}

func oneLine(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

// JSON is the body for an incoming webhook.
func (m *SlackMessage) JSON() []byte {
	section := map[string]any{"type": "rich_text_section", "elements": m.elements}
	body, _ := json.Marshal(map[string]any{ // It has only text, lists and maps.
		"text": m.text.String(), "blocks": []any{map[string]any{"type": "rich_text", "elements": []any{section}}}, "unfurl_links": false, "unfurl_media": false,
	})
	return body
}

// SlackSummary gives a run's counts, and the flows that did not pass. about may be empty.
func SlackSummary(flows []Flow, passed bool, elapsed time.Duration, about string) *SlackMessage {
	m, t := &SlackMessage{}, tallyOf(flows)
	m.Add("%s ", map[bool]string{true: "✅", false: "❌"}[passed])
	m.Bold("QA Run Complete")
	if m.Add(" (%.0fs)\n", elapsed.Seconds()); oneLine(about) != "" {
		m.Add("%s\n", oneLine(about))
	}
	count := func(what string, n any) {
		m.Add("\n")
		m.Bold(what + ":")
		m.Add(" %v", n)
	}
	count("Passed", fmt.Sprintf("%d/%d", t.Passed, t.Total))
	count("Failed", t.Failed)
	if count("Errors", t.Errors); t.Simulated > 0 {
		count("Simulated, and not run", t.Simulated)
	}
	if t.Skipped > 0 {
		count("Skipped", t.Skipped)
	}
	m.Add("\n")
	named := 0
	for _, status := range []Status{Fail, Error, Skipped} {
		for _, f := range flows {
			if f.Status.verdict() != status {
				continue
			} else if named++; named > mostInSlack {
				continue
			}
			m.Add("\n%s ", cmp.Or(map[Status]string{Fail: "❌"}[status], "⚠️"))
			m.Bold(f.Name)
			if m.Add(" — "); status == Fail {
				m.Add("Step %d: ", f.FailedStep)
			}
			reason, _, _ := strings.Cut(f.Reason, "\nTry: ")
			m.Add("%s", oneLine(reason))
		}
	}
	if named > mostInSlack {
		m.Add("\nand %d more", named-mostInSlack)
	}
	return m
}
