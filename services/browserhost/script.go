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
	for _, name := range []string{"activity", "effects", "names", "sight", "icons", "grids", "elements", "editors", "fields", "passwords", "states", "scan", "layout", "spots", "defects", "sealed", "shown", "main"} {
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
const builtIns = `Array, DOMPoint, DOMRect, Element, Error, Function, HTMLButtonElement, HTMLDetailsElement, HTMLElement, HTMLImageElement,
	HTMLInputElement, HTMLLabelElement, HTMLOptionElement, HTMLSelectElement, HTMLSlotElement, HTMLTextAreaElement,
	Map, Math, MutationObserver, NodeFilter, Number, Object, Promise, Reflect, Set, ShadowRoot, SVGGeometryElement, SVGSVGElement, Text, getComputedStyle, requestAnimationFrame`

const (
	// selectorEngine lets Playwright act on an element that a scan reported, as "qamesh=document:id".
	selectorEngine = `({
  query: (root, ref) => window[Symbol.for("qamesh")].actionable(ref),
  queryAll(root, ref) { return [this.query(root, ref)]; },
})`
	callScript = `([name, argument]) => window[Symbol.for("qamesh")]?.[name](argument) ?? null`
	// lapsedMark is in the error that the script throws for a lapsed reference.
	lapsedMark = "qamesh:lapsed"
	// responsePatience is how long a page may keep its main thread busy.
	responsePatience = 15 * time.Second
)

var errUnresponsive = errors.New("the page stopped responding")

// call runs a function of the page script in a frame. takes is how long that
// function may wait of its own accord.
func call(ctx context.Context, frame playwright.Frame, takes time.Duration, name string, argument any) (any, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, takes+responsePatience, errUnresponsive)
	defer cancel()
	return within(ctx, func() (any, error) {
		result, err := frame.Evaluate(callScript, []any{name, argument})
		if result != nil || err != nil {
			return result, err
		}
		// A few documents, such as a frame's first blank one, get no init script.
		if _, err := frame.Evaluate(pageScript); err != nil {
			return nil, fmt.Errorf("add the page script: %w", err)
		}
		return frame.Evaluate(callScript, []any{name, argument})
	})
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
		var r result
		defer func() {
			// playwright-go panics on a reply that it does not expect.
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("playwright: %v", cause)
			}
			done <- r
		}()
		r.value, r.err = work()
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// do is within for work that returns no value.
func do(ctx context.Context, work func() error) error {
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// ms is a duration as Playwright and the script take it. It is never 0, which
// Playwright reads as no limit.
func ms(d time.Duration) float64 { return float64(max(1, d.Milliseconds())) }
