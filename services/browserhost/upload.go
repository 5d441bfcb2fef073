package browserhost

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// A chooser is the last file chooser that a page opened, and the action that opened it.
type chooser struct {
	playwright.FileChooser
	action uint32
}

func (s *session) noteChooser(opened playwright.FileChooser) {
	s.stirred.Store(true)
	s.chooser.Store(&chooser{opened, s.action.Load()})
}

// upload gives files to the input that target stands for; with none, to the
// chooser that the last action opened, or else to the page's only file input.
func (s *session) upload(target *element, names []string) error {
	files, err := s.stage(names)
	if err != nil {
		return err
	}
	if open := s.chooser.Swap(nil); target == nil && open != nil && open.action+1 == s.action.Load() {
		return s.pick(open, files)
	}
	if target == nil {
		if target, err = s.onlyFileInput(); err != nil {
			return err
		}
	}
	var input struct{ Found, Multiple, Disabled, Pressable bool }
	if err := s.ask(s.alive, target.frame, "fileInput", target.ref, &input); err != nil {
		return err
	}
	switch {
	case input.Disabled:
		return refusal{outcome.Fail("The file input is disabled.")}
	case input.Found && !input.Multiple && len(files) > 1:
		return errOneFile
	case input.Found:
		return target.frame.Locator(target.selector()+":file").SetInputFiles(files, playwright.LocatorSetInputFilesOptions{Timeout: new(ms(s.timeout))})
	case input.Pressable:
		return s.uploadByClick(target, files)
	}
	return s.drop(target, files)
}

var errOneFile = refusal{outcome.Fail("The file input takes only one file.")}

func (s *session) pick(open *chooser, files []string) error {
	if !open.IsMultiple() && len(files) > 1 {
		return errOneFile
	}
	return open.SetFiles(files, playwright.FileChooserSetFilesOptions{Timeout: new(ms(s.timeout))})
}

func (s *session) uploadByClick(target *element, files []string) error {
	if err := s.click(target); err != nil {
		return err
	}
	for giveUp := time.Now().Add(min(settlePatience, s.timeout)); time.Now().Before(giveUp); {
		if open := s.chooser.Swap(nil); open != nil {
			return s.pick(open, files)
		}
		if err := pause(s.alive, pollPause); err != nil {
			return err
		}
	}
	if err := s.drop(target, files); !lapsed(err) {
		return err
	}
	return errNoUpload // It has been clicked, so this must not be tried again.
}

var errNoUpload = refusal{outcome.Advise(outcome.Fail("The element has no file input, opens no file chooser, and did nothing with a dropped file."),
	"name the file field, or the button that opens the file chooser")}

// drop wants the page to react, since many accept a drop anywhere only to keep
// the browser from opening the file.
func (s *session) drop(target *element, files []string) error {
	err := target.locator().Drop(playwright.Payload{Files: files}, playwright.LocatorDropOptions{Timeout: new(ms(s.timeout))})
	if errors.Is(err, playwright.ErrPlaywright) && !errors.Is(err, playwright.ErrTimeout) && !errors.Is(err, playwright.ErrTargetClosed) && !lapsed(err) {
		return errNoUpload
	} else if err != nil {
		return err
	}
	return afterwards(func() error {
		if s.hadNoEffect(target.frame.Page()) {
			return errNoUpload
		}
		return nil
	})
}

func (s *session) onlyFileInput() (*element, error) {
	for giveUp, version := time.Now().Add(s.timeout), ""; ; {
		page, err := s.look(s.alive, version, time.Until(giveUp), manner{})
		if err != nil {
			return nil, err
		}
		var inputs []*corev1.Node
		for _, node := range page.GetNodes() {
			if node.GetTag() == "input" && node.GetAttributes()["type"] == "file" {
				inputs = append(inputs, node)
			}
		}
		if len(inputs) > 1 {
			return nil, refusal{outcome.Advise(outcome.Error("The page has %d file inputs.", len(inputs)), "say which: Upload 'cv.pdf' to the Resume field")}
		}
		if len(inputs) == 1 {
			if input, known := s.frames.element(&corev1.ElementRef{Document: inputs[0].GetDocument(), Id: inputs[0].GetId()}); known {
				return input, nil
			}
		}
		if version = page.GetVersion(); time.Now().After(giveUp) {
			return nil, refusal{outcome.Advise(outcome.Fail("The page has no file input."), "name the button that opens the file chooser: Upload 'cv.pdf' using the Browse button")}
		}
	}
}

// stage copies attachments to where the browser can read them, under their own names.
func (s *session) stage(names []string) (files []string, err error) {
	for _, name := range names {
		key, known := s.attachments[name]
		if !known {
			return nil, refusal{outcome.Advise(outcome.Error("The file %s did not come with the flow.", outcome.Quote(name)), "put it beside the flow's file, and name it in the step")}
		}
		dir, err := os.MkdirTemp(s.scratch, "upload-")
		if err != nil {
			return nil, err
		}
		file := filepath.Join(dir, path.Base(strings.ReplaceAll(name, `\`, "/")))
		if err := s.fetch(key, file); err != nil {
			return nil, fmt.Errorf("fetch the file %s: %w", name, err)
		}
		files = append(files, file)
	}
	return files, nil
}

func (s *session) fetch(key, to string) error {
	content, err := s.cfg.Evidence.Open(s.alive, key)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
