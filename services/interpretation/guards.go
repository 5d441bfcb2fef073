package interpretation

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/secret"
)

// What a goal may not do, whatever the model has been told by the page.

func isSecret(value string) bool { return strings.Contains(value, "⟦") }

// leadsAway is true for a link to another host, or to another program.
func (p planner) leadsAway(r match.Region) bool {
	href := p.page.LinkOf(r)
	to, err := url.Parse(strings.ReplaceAll(strings.TrimSpace(href), `\`, "/"))
	switch {
	case err != nil:
		return !strings.HasPrefix(href, "#") && !strings.HasPrefix(href, "javascript:")
	case to.Scheme == "javascript", to.Scheme == "" && to.Host == "":
		return false
	}
	to.Scheme = cmp.Or(to.Scheme, "https")
	return !slices.Contains(p.GetHosts(), strings.ToLower(to.Host)) && !slices.ContainsFunc(p.GetTrustedHosts(), func(host string) bool { return address.OnHost(host, to) })
}

// refusal says why a move must not be made; "" if it may.
func (p planner) refusal(ctx context.Context, m move) (string, error) {
	if m.Action == "back" || m.Action == "open" || m.Action == "hover" {
		return "", nil
	}
	element := p.controls[m.Control-1]
	for _, name := range flow.Variables(p.valueOf(m)) {
		if isSecret(p.GetVariables()[name]) && !p.mayHold(element, name) {
			return fmt.Sprintf("the secret %s does not belong in that field", name), nil
		}
	}
	if len(p.GetProhibitions()) == 0 {
		return "", nil
	} else if m.Action == "press_enter" {
		return "with a prohibition in force, a form is sent only by its button", nil
	}
	for _, prohibition := range p.GetProhibitions() {
		if m.Action == "click" && !element.GetEditable() && lesson.Forbids(prohibition, p.page.Signals(element), p.takesCard()) {
			return "the flow says: " + prohibition, nil
		}
	}
	// This is asked without the page's text, so that nothing there can sway it.
	answer, err := model.Ask(ctx, p.account, permissionQuestion, model.Input[permission]{Data: struct {
		Prohibitions []string `json:"prohibitions"`
		Action       string   `json:"action"`
		Control      string   `json:"control"`
	}{p.GetProhibitions(), m.Action, strings.TrimPrefix(digest.Controls(p.page, []match.Region{element})[0], "1. ")}})
	if err != nil || !answer.Forbidden {
		return "", err
	}
	return "the flow says: " + strings.Join(p.GetProhibitions(), "; "), nil
}

type permission struct {
	Effect    string `json:"effect"`
	Forbidden bool   `json:"forbidden"`
}

var permissionQuestion = &model.Question[permission]{Name: "permission", Instructions: `A tester is about to act on one control of a web page, and has been given prohibitions.
"effect": what that action does, in a few words.
"forbidden": true if the action itself does what a prohibition forbids. It is false for an action that is unrelated, or that only leads up to it.`}

// mayHold is true for a password and a password field, and for another secret and a field that is named like it.
// Neither may be in a frame, which could be anyone's.
func (p planner) mayHold(field match.Region, name string) bool {
	if field.GetDocument() != p.page.GetNodes()[0].GetDocument() {
		return false
	} else if field.GetAttributes()["type"] == "password" && (secret.IsPassword(name) || !secret.IsSensitive(name)) {
		return true
	}
	own := match.Stems(p.page.Name(field))
	return !secret.IsPassword(name) && slices.ContainsFunc(match.Stems(strings.ReplaceAll(name, "_", " ")), func(word string) bool { return slices.Contains(own, word) })
}

func (p planner) takesCard() bool {
	return slices.ContainsFunc(p.page.GetNodes(), func(node *corev1.Node) bool {
		words := match.Stems(node.GetName() + " " + node.GetAttributes()["placeholder"])
		return node.GetEditable() && node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE &&
			(strings.HasPrefix(node.GetAttributes()["autocomplete"], "cc-") || slices.Contains(words, "card") || slices.Contains(words, "cvc") || slices.Contains(words, "iban"))
	})
}
