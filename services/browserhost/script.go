package browserhost

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
)

//go:embed script/*.js
var scriptFiles embed.FS

// pageScript runs in every document before the page's own scripts. It reports
// facts; it makes no decisions and changes no DOM.
var pageScript = func() string {
	var source strings.Builder
	for _, name := range []string{"activity", "effects", "names", "generated", "sight", "icons", "grids", "elements", "editors", "fields", "passwords", "states", "describe", "changes", "screens", "scan", "selectors", "observe", "settle", "layout", "spots", "defects", "sealed", "shown", "pose", "main"} {
		text, err := scriptFiles.ReadFile("script/" + name + ".js")
		if err != nil {
			panic(err)
		}
		source.Write(text)
	}
	return "(() => {\n\"use strict\";\nconst {" + builtIns + "} = window;\n" + source.String() + "})()"
}()

// builtIns are the globals that the script keeps its own hold on, since a page
// is free to have a Text of its own.
const builtIns = `Array, CustomEvent, DOMPoint, DOMRect, Element, Error, Function, HTMLButtonElement, HTMLDetailsElement, HTMLElement, HTMLImageElement,
	HTMLInputElement, HTMLLabelElement, HTMLOptionElement, HTMLSelectElement, HTMLSlotElement, HTMLTableElement, HTMLTextAreaElement,
	Map, Math, MutationObserver, NodeFilter, Number, Object, Promise, Reflect, Set, ShadowRoot, SVGElement, SVGGeometryElement, SVGSVGElement, Text, getComputedStyle, requestAnimationFrame`

// The selector engines let Playwright act on an element that a scan reported, as "engine=document:id".
const (
	// tabEngine runs in Playwright's own world, which saves loading Playwright's script a second time for each document.
	tabEngine = `({
  query(root, ref) {
    let found, problem = "` + lapsedMark + `";
    const hear = (answer) => { answer.stopImmediatePropagation(); [found] = answer.composedPath(); problem = answer.detail; };
    addEventListener("qamesh:answer", hear, true);
    dispatchEvent(new CustomEvent("qamesh:question", { detail: ref }));
    removeEventListener("qamesh:answer", hear, true);
    if (problem) throw new Error(problem);
    return found;
  },
  queryAll(root, ref) { return [this.query(root, ref)]; },
})`
	// frameEngine runs in the page's world, since no listener runs in a frame that is sandboxed without scripts.
	frameEngine = `({
  query: (root, ref) => window[Symbol.for("qamesh")].actionable(ref),
  queryAll(root, ref) { return [this.query(root, ref)]; },
})`
)

const (
	callScript = `([name, argument]) => window[Symbol.for("qamesh")]?.[name](argument) ?? null`

	// lapsedMark is in the error that the script throws for a lapsed reference.
	lapsedMark = "qamesh:lapsed"
	// responsePatience is how long a page may keep its main thread busy.
	responsePatience = 15 * time.Second
)

var errUnresponsive = errors.New("the page stopped responding")

// call runs a function of the page script in a frame, with an argument of plain
// data. takes is how long that function may wait of its own accord.
func (s *session) call(ctx context.Context, frame playwright.Frame, takes time.Duration, name string, argument any) (any, error) {
	return patiently(ctx, takes, func() (any, error) {
		if tools := s.tabs.devtoolsOf(frame.Page()); tools != nil && tools.speaks && frame.ParentFrame() == nil {
			if result, err := tools.call(callScript, []any{name, argument}); result != nil || err != nil {
				return result, err
			}
		}
		return evaluate(frame, name, argument)
	})
}

// evaluate is a call through Playwright, which reaches any frame and takes handles, but costs a trace two snapshots.
func evaluate(frame playwright.Frame, name string, argument any) (any, error) {
	result, err := frame.Evaluate(callScript, []any{name, argument})
	if result != nil || err != nil {
		return result, err
	}
	// A few documents, such as a frame's first blank one, get no init script.
	if _, err := frame.Evaluate(pageScript); err != nil {
		return nil, fmt.Errorf("add the page script: %w", err)
	}
	return frame.Evaluate(callScript, []any{name, argument})
}

// patiently gives up on work if the page stays busy beyond the time that it takes.
func patiently[T any](ctx context.Context, takes time.Duration, work func() (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, takes+responsePatience, errUnresponsive)
	defer cancel()
	return within(ctx, work)
}

// within gives a context to Playwright's calls, which take none. An abandoned
// call ends when its browser context closes.
func within[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := guarded(work)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// guarded turns a panic into an error: playwright-go panics on a reply that it does not expect.
func guarded[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("playwright: %v", cause)
		}
	}()
	return work()
}

// do is within for work that returns no value.
func do(ctx context.Context, work func() error) error {
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// ms is a duration as Playwright and the script take it. It is never 0, which
// Playwright reads as no limit.
func ms(d time.Duration) float64 { return float64(max(1, d.Milliseconds())) }
