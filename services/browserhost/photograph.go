package browserhost

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"math"

	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What agents are given to show to a model.

// redacted returns a copy without the passwords that were learned, which Observe otherwise lets through.
func (s *session) redacted(page *corev1.Page) *corev1.Page {
	if page == nil || s.vault.redactor().Empty() {
		return page
	}
	page, hide := proto.CloneOf(page), s.vault.hide
	page.Url, page.Title = hide(page.GetUrl()), hide(page.GetTitle())
	for _, appeared := range page.GetJournal() {
		appeared.Text, appeared.Toast = hide(appeared.GetText()), nil
	}
	for _, node := range page.GetNodes() {
		if node.Text, node.Name = hide(node.GetText()), hide(node.GetName()); node.Value != nil {
			node.Value = new(hide(node.GetValue()))
		}
		for key, value := range node.GetAttributes() {
			if key != "type" {
				node.Attributes[key] = hide(value)
			}
		}
	}
	return page
}

// photograph leaves the picture out if a dialog is open, or if the secrets could not be covered.
func (s *session) photograph(ctx context.Context) (*browserhostv1.PhotographResponse, error) {
	if s.program.GetDesktop() {
		return s.photographDesktop(ctx)
	}
	s.lastShot.Store(nil) // A verdict may rest on this one.
	page, err := s.observe(ctx, "", 0, manner{styled: true})
	if err != nil {
		return nil, err
	}
	taken, tab := &browserhostv1.PhotographResponse{Page: s.redacted(page), Viewport: &corev1.Point{}}, s.current()
	unblocked, done := s.dialogs.unblocked(ctx)
	defer done()
	if tab == nil || unblocked.Err() != nil {
		return taken, ctx.Err()
	}
	var at pose
	if err = s.ask(unblocked, tab.MainFrame(), "pose", s.device.mobile, &at); err == nil {
		err = s.ask(unblocked, tab.MainFrame(), "scrolled", nil, taken.Viewport)
	}
	if err == nil {
		taken.Png, err = s.covered(unblocked, tab, true)
	}
	if errors.Is(err, errDialog) || errors.Is(err, errUncovered) {
		return &browserhostv1.PhotographResponse{Page: taken.GetPage()}, nil
	} else if err != nil {
		return nil, err
	}
	size, err := png.DecodeConfig(bytes.NewReader(taken.GetPng()))
	if float64(size.Width) <= math.Ceil(at.View.Width) && float64(size.Height) <= math.Ceil(at.View.Height) {
		taken.Viewport.X, taken.Viewport.Y = taken.GetViewport().GetX()-float32(at.View.X), taken.GetViewport().GetY()-float32(at.View.Y)
	}
	return taken, err
}
