package browserhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// scriptRunner calls a script, and any function that it gives. What JSON would
// make {} or null of gets another form, so that it cannot pass for empty or absent.
const scriptRunner = `(async (script) => {
  let value = await script();
  if (typeof value === "function") value = await value();
  return JSON.stringify(value, (_, part) => {
    if (["bigint", "symbol"].includes(typeof part) || (typeof part === "number" && !isFinite(part))) return String(part);
    if (typeof part !== "object" || !part || Array.isArray(part)) return part;
    if (part.nodeType) return "<" + part.nodeName.toLowerCase() + ">";
    if (part instanceof Map) return Object.fromEntries(part);
    if (part[Symbol.iterator]) return [...part];
    const plain = part instanceof Storage || !Object.getPrototypeOf(Object.getPrototypeOf(part) ?? Object.prototype);
    return plain || Object.keys(part).length > 0 ? part : String(part);
  }) ?? "";
})`

var returnWord = regexp.MustCompile(`\breturn\b`)

func (s *server) Evaluate(ctx context.Context, req *browserhostv1.EvaluateRequest) (*browserhostv1.EvaluateResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.EvaluateResponse, error) {
		if req.GetActionId() == nil {
			return ses.runScript(req)
		}
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.EvaluateResponse, error) { return ses.runScript(req) })
	})
}

func (s *session) runScript(req *browserhostv1.EvaluateRequest) (*browserhostv1.EvaluateResponse, error) {
	if err := s.makeUpForHurry(); err != nil {
		return nil, err
	}
	page, err := s.readyPage()
	if err != nil {
		return nil, err
	}
	if req.GetActionId() != nil {
		s.beginAction(req.GetActionId())
	}
	s.lastShot.Store(nil)
	result := make(chan string, 1)
	doing := s.begin(nil, func() error {
		value, err := s.evaluateIn(page, req)
		result <- value
		return err
	})
	doing.confirms = req.GetActionId() == nil
	verdict, err := s.conclude(doing)
	if err != nil {
		return nil, err
	}
	verdict.Detail, verdict.Warnings = s.vault.hide(verdict.GetDetail()), s.takeWarnings()
	response := &browserhostv1.EvaluateResponse{Outcome: verdict}
	select {
	case response.Json = <-result:
	default: // It is waiting for a dialog's answer.
	}
	return response, nil
}

// evaluateIn goes past Playwright, so neither the page's content security policy nor the trace sees the script.
func (s *session) evaluateIn(page playwright.Page, req *browserhostv1.EvaluateRequest) (string, error) {
	values := map[string]string{}
	for name, value := range req.GetValues() {
		if values[name] = s.vault.reveal(value); s.vault.holdsSecret(value) {
			if err := s.guard(page.MainFrame()); err != nil {
				return "", err
			}
		}
	}
	ctx, cancel := context.WithTimeout(s.alive, s.timeout)
	defer cancel()
	evaluate := func(expression string) (value any, thrown string, err error) {
		answer, err := within(ctx, func() ([]any, error) {
			value, thrown, err := s.tabs.devtoolsOf(page).evaluate(expression, ms(s.timeout))
			return []any{value, thrown}, err
		})
		if err != nil {
			return nil, "", err
		}
		thrown, _, _ = strings.Cut(s.vault.hide(fmt.Sprint(answer[1])), "\n")
		return answer[0], thrown, nil
	}
	// It is an expression if it can be read as one, and else the body of a function.
	source := strings.TrimRight(flow.ExpandScript(req.GetSource(), values), "; \t\r\n")
	script := "async () => (" + source + "\n)"
	var value any
	_, thrown, err := evaluate("void (" + script + ")")
	if thrown != "" {
		script = "async () => {" + source + "\n}"
		if _, thrown, err = evaluate("void (" + script + ")"); thrown != "" {
			return "", refusal{outcome.Because(outcome.Error("The script is not valid JavaScript: %s", thrown), corev1.Reason_REASON_NOT_UNDERSTOOD, "")}
		} else if req.GetActionId() == nil && !returnWord.MatchString(source) {
			return "", refusal{outcome.Advise(outcome.Because(outcome.Error("The script has no value to check."), corev1.Reason_REASON_NOT_UNDERSTOOD, ""), "end its statements with return")}
		}
	}
	if err == nil {
		value, thrown, err = evaluate(scriptRunner + "(" + script + ")")
	}
	text, _ := value.(string)
	switch masked := s.vault.mask(text); {
	case errors.Is(err, context.DeadlineExceeded):
		return "", refusal{outcome.Error("The script did not finish in %s.", s.timeout)}
	case errors.Is(err, playwright.ErrTargetClosed):
		return "", refusal{outcome.Error("The tab or the browser closed before the script had finished.")}
	case err != nil:
		return "", err
	case thrown != "":
		return "", refusal{outcome.Fail("The script threw %s.", outcome.Quote(thrown))}
	case len(masked) > largestAnswer || masked != "" && !json.Valid([]byte(masked)):
		return "", refusal{outcome.Error("The script's value was not read: it is larger than %d MiB, or holds a secret outside a string.", largestAnswer>>20)}
	default:
		return masked, nil
	}
}
