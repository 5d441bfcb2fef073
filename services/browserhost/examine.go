package browserhost

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	"github.com/qamesh/qamesh/libs/toolchain"
)

const (
	// axePatience bounds axe-core's run in one frame. Contrast is slow on a long page.
	axePatience = 2 * time.Minute
	// axeLoader keeps axe-core from a page's module loader, and leaves the page any axe of its own.
	axeLoader = `(() => { const own = Object.getOwnPropertyDescriptor(window, "axe"); let define, module;
%s
;window[Symbol.for("qamesh.axe")] = window.axe; delete window.axe; if (own) Object.defineProperty(window, "axe", own); })()`
	mostExamined = 10
)

func (s *session) examine(ctx context.Context) (*browserhostv1.ExamineResponse, error) {
	axe, err := toolchain.Axe(ctx)
	if err != nil {
		return nil, err
	}
	page, err := s.readyPage()
	if err != nil {
		return nil, err
	}
	ctx, done := s.dialogs.unblocked(ctx)
	defer done()
	all := &browserhostv1.ExamineResponse{}
	if err := s.ask(ctx, page.MainFrame(), "defects", nil, all); err != nil {
		return nil, err
	}
	frames := liveFrames(page)
	if len(frames) > mostExamined {
		all.Warnings = append(all.Warnings, fmt.Sprintf("Only %d of the page's %d frames were audited.", mostExamined, len(frames)))
	}
	for _, frame := range frames[:min(mostExamined, len(frames))] {
		found, err := s.runAxe(ctx, frame, axe)
		if err != nil && frame.ParentFrame() == nil {
			return nil, fmt.Errorf("run axe-core: %w", err)
		} else if err != nil {
			all.Warnings = append(all.Warnings, "A frame could not be audited: "+s.explain(err))
		}
		all.Defects = append(all.Defects, found...)
	}
	// The page's scripts could have had a hand in any of it.
	all.Defects = slices.DeleteFunc(all.Defects, func(d *browserhostv1.Defect) bool { return d == nil })
	hide := func(text string) string { return s.clip(s.vault.hide(text), longestURL) }
	for _, defect := range all.GetDefects() {
		defect.Help, defect.Instances = hide(defect.GetHelp()), slices.DeleteFunc(defect.Instances, func(i *browserhostv1.Instance) bool { return i == nil })
		for _, instance := range defect.GetInstances() {
			instance.Element, instance.Detail = hide(instance.GetElement()), hide(instance.GetDetail())
		}
	}
	return all, nil
}

func (s *session) runAxe(ctx context.Context, frame playwright.Frame, source string) ([]*browserhostv1.Defect, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, axePatience, errUnresponsive)
	defer cancel()
	if _, err := within(ctx, func() (any, error) { return frame.Evaluate(fmt.Sprintf(axeLoader, source)) }); err != nil {
		return nil, err
	}
	inFrame, found := frame.ParentFrame() != nil, &browserhostv1.ExamineResponse{}
	answer, err := s.call(ctx, frame, axePatience, "violations", inFrame)
	if err == nil {
		err = reread(answer, found)
	}
	for _, defect := range found.GetDefects() {
		for _, instance := range defect.GetInstances() {
			if inFrame && instance != nil {
				instance.Box, instance.Element = nil, instance.GetElement()+" in a frame"
			}
		}
	}
	return found.GetDefects(), err
}
