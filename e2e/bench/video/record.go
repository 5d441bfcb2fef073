package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// A style is a way to record a flow.
type style struct {
	name, extension string
	record          func(b *bench, ctx context.Context, f flow, base, file string) error
}

var styles = []style{
	{"screencast", ".webm", (*bench).screencast},
	{"evidence", ".mp4", (*bench).evidence},
	{"drawn", ".webm", (*bench).drawn},
	{"desktop", ".mov", (*bench).desktop},
}

//go:embed pointer.js
var pointerScript string

const (
	width, height = 1280, 720
	// A script pauses for beat between steps, and a person for thought.
	beat, thought, keystroke = 300 * time.Millisecond, 700 * time.Millisecond, 90 * time.Millisecond
)

// screencast is Playwright's own video as it comes: VP8 at 800 by 450, with no pointer and instant fills.
func (b *bench) screencast(_ context.Context, f flow, base, file string) error {
	return b.film(file, nil, "", func(page playwright.Page) error {
		return perform(page, f, base, beat, func(a action, control playwright.Locator) error {
			switch a.kind {
			case "type":
				return control.Fill(a.value)
			case "select":
				_, err := control.SelectOption(playwright.SelectOptionValues{Labels: &[]string{a.value}})
				return err
			case "press":
				return page.Keyboard().Press(a.target)
			}
			return control.Click()
		})
	})
}

// evidence is the video that qamesh run keeps, at its full speed.
func (b *bench) evidence(ctx context.Context, f flow, base, file string) error {
	steps := []string{"Navigate to " + f.Start}
	for _, a := range f.Actions {
		steps = append(steps, a.step())
	}
	dir, err := b.runSteps(ctx, f, base, steps, "full")
	if err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".mp4" {
			return os.Rename(path, file)
		}
		return err
	})
}

// drawn is Playwright's video at full size and a person's pace, with a pointer that the page draws.
func (b *bench) drawn(_ context.Context, f flow, base, file string) error {
	script := fmt.Sprintf("(%s)(%t)", strings.TrimRight(pointerScript, ";\n"), len(f.Name)%2 == 0)
	return b.film(file, &playwright.Size{Width: width, Height: height}, script, func(page playwright.Page) error {
		p := &person{page: page, x: width / 2, y: height - 100,
			move:  func(x, y float64) error { return page.Mouse().Move(x, y) },
			click: func() error { return errors.Join(page.Mouse().Down(), page.Mouse().Up()) },
		}
		return perform(page, f, base, thought, p.do)
	})
}

func (b *bench) film(file string, size *playwright.Size, script string, act func(playwright.Page) error) error {
	browser, err := b.driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &b.tools.Browser})
	if err != nil {
		return err
	}
	defer browser.Close()
	page, err := browser.NewPage(playwright.BrowserNewPageOptions{RecordVideo: &playwright.RecordVideo{Dir: &b.scratch, Size: size}})
	if err != nil {
		return err
	}
	if err := errors.Join(page.AddInitScript(playwright.Script{Content: new(script + ";")}), act(page), page.Close()); err != nil {
		return err
	}
	return page.Video().SaveAs(file)
}

func perform(page playwright.Page, f flow, base string, pause time.Duration, do func(action, playwright.Locator) error) error {
	if page.URL() == "about:blank" {
		if _, err := page.Goto(base + f.Start); err != nil {
			return err
		}
	}
	for _, a := range f.Actions {
		time.Sleep(pause)
		a.value = strings.ReplaceAll(a.value, "${PASSWORD}", f.Password)
		if err := errors.Join(do(a, page.Locator(a.selector).First()), page.WaitForLoadState()); err != nil {
			return fmt.Errorf("%s %s: %w", a.kind, a.target, err)
		}
	}
	time.Sleep(2 * thought)
	return nil
}

// A person glides to each control, clicks it and types key by key.
type person struct {
	page  playwright.Page
	x, y  float64
	move  func(x, y float64) error
	click func() error
}

func (p *person) do(a action, control playwright.Locator) error {
	keys := p.page.Keyboard()
	if a.kind == "press" {
		return keys.Press(a.target)
	} else if err := p.reach(control); err != nil {
		return err
	}
	if a.kind == "select" {
		_, err := control.SelectOption(playwright.SelectOptionValues{Labels: &[]string{a.value}})
		return err
	}
	if err := p.click(); err != nil || a.kind != "type" {
		return err
	}
	time.Sleep(beat)
	return errors.Join(keys.Press("Control+a"), keys.Type(a.value, playwright.KeyboardTypeOptions{Delay: new(float64(keystroke.Milliseconds()))}))
}

func (p *person) reach(control playwright.Locator) error {
	const steps = 14
	if err := control.ScrollIntoViewIfNeeded(); err != nil {
		return err
	}
	box, err := control.BoundingBox()
	if err != nil {
		return err
	}
	x, y := box.X+box.Width/2, box.Y+box.Height/2
	for i := range steps {
		eased := (1 - math.Cos(math.Pi*float64(i+1)/steps)) / 2
		if err := p.move(p.x+(x-p.x)*eased, p.y+(y-p.y)*eased); err != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.x, p.y = x, y
	time.Sleep(beat)
	return nil
}
