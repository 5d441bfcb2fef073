package browserhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// longestLook bounds one wait inside the page.
	longestLook = 2 * time.Second
	// shortLook is the wait while something outside the main frame may change.
	shortLook = 100 * time.Millisecond
	// mostFailures is how many calls in a row may be cut short by a new document.
	// More means that the browser has gone without saying so.
	mostFailures = 100
	// reactionTime is how long a page is given to act on an answer from its server.
	reactionTime = 50 * time.Millisecond
)

// A manner says how much of a page is read; see ObserveRequest. The zero one reads all of its markup.
type manner struct {
	glance browserhostv1.Glance
	styled bool
}

// unrests words the script's reasons.
var unrests = map[string]string{
	"loading": "it is still loading", "leaving": "it is about to open another page", "timer": "it has work scheduled",
	"changing": "its content keeps changing", "moving": "it is still animating",
}

// observe returns the page once its version differs from after; nil if it
// still does not when wait has passed.
func (s *session) observe(ctx context.Context, after string, wait time.Duration, how manner) (*corev1.Page, error) {
	if s.program.GetDesktop() {
		return s.observeDesktop(ctx, after, wait)
	}
	if how.glance != browserhostv1.Glance_GLANCE_TO_ACT {
		if err := s.makeUpForHurry(); err != nil {
			return nil, err
		}
	}
	s.traced.Store(false)
	deadline := time.Now().Add(wait)
	for range mostDialogs {
		for open := s.dialogs.shown(); open != nil; open = s.dialogs.shown() {
			if page := s.dialogPage(open); page.GetVersion() != after {
				return page, nil
			}
			if err := pause(ctx, factsPause); err != nil || time.Now().After(deadline) {
				return nil, err
			}
		}
		unblocked, done := s.dialogs.unblocked(ctx)
		page, err := s.look(unblocked, after, time.Until(deadline), how)
		blocked := errors.Is(context.Cause(unblocked), errDialog)
		done()
		if !blocked {
			return page, err
		}
		if s.dialogs.shown() == nil {
			if err := s.clearDialogs(); err != nil {
				return nil, err
			}
		}
	}
	return nil, errEndlessDialogs
}

// look is observe for a page that no dialog blocks.
func (s *session) look(ctx context.Context, after string, wait time.Duration, how manner) (*corev1.Page, error) {
	deadline := time.Now().Add(wait)
	var look time.Duration
	failures := 0
	for {
		tab, err := s.page()
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			return nil, err
		}
		traffic := s.traffic()
		if traffic != "" || len(tab.Frames()) > 1 {
			look = min(look, shortLook)
		}
		page, err := s.snapshot(ctx, tab, look, how)
		switch {
		case err == nil:
			failures = 0
			page.Unsettled = cmp.Or(page.GetUnsettled(), traffic, s.traffic())
			page.Reacting = page.GetReacting() && page.GetUnsettled() != ""
			page.Version += fmt.Sprint(page.GetUnsettled() == "", page.GetIncomplete())
			if page.GetVersion() != after {
				return page, nil
			}
			if time.Now().After(deadline) {
				return nil, nil
			}
		// The document went away under the scan; the next one will do.
		case errors.Is(err, playwright.ErrPlaywright) && failures < mostFailures:
			failures++
			if err := pause(ctx, pollPause); err != nil {
				return nil, err
			}
		default:
			return nil, err
		}
		look = min(time.Until(deadline), longestLook)
	}
}

// traffic says why the network keeps the page from being settled; "" if it does not.
func (s *session) traffic() string {
	switch backlog := s.network.backlog(); {
	case backlog.example != "":
		return s.vault.hide(backlog.example) + " has not been answered"
	case time.Since(backlog.endedAt) < reactionTime:
		return "it keeps making requests"
	}
	return ""
}

// snapshot scans every frame, and puts each one's nodes under its element.
func (s *session) snapshot(ctx context.Context, tab playwright.Page, wait time.Duration, how manner) (*corev1.Page, error) {
	main, err := s.scan(ctx, tab.MainFrame(), wait, how)
	if err != nil {
		return nil, err
	}
	b := pageBuilder{session: s, how: how, page: &corev1.Page{Url: main.Facts.URL, Title: main.Facts.Title}}
	b.add(ctx, tab.MainFrame(), main, 0, nil)
	if main.isErrorPage() {
		b.page.Incomplete = cmp.Or(s.whyRefused(tab.MainFrame()), "the browser is showing its own error page")
	}
	for _, entry := range b.journal {
		// Input in one frame ends the journals of all.
		if entry.At >= b.inputAt {
			b.page.Journal = append(b.page.Journal, &corev1.Appearance{Text: entry.Text, Notice: entry.Notice, Toast: entry.Toast})
		}
	}
	s.dialogs.change(func() {
		for _, message := range s.dialogs.dismissed {
			b.page.Journal = append(b.page.Journal, &corev1.Appearance{Text: message, Notice: true})
		}
		b.page.Version += fmt.Sprint(s.dialogs.count)
	})
	return b.page, nil
}

func (found *scan) isErrorPage() bool { return strings.HasPrefix(found.Facts.URL, "chrome-error:") }

type pageBuilder struct {
	*session
	page    *corev1.Page
	journal []journalEntry
	inputAt int64
	how     manner
}

// add appends a frame's nodes. origin is the box of its element; nil for the main frame.
func (b *pageBuilder) add(ctx context.Context, frame playwright.Frame, found *scan, depth uint32, origin *corev1.Box) {
	b.page.Version += found.Version + " "
	b.addSelected(found)
	for _, id := range found.Covered {
		b.page.Covered = append(b.page.Covered, &corev1.ElementRef{Document: found.Facts.Document, Id: id})
	}
	b.journal, b.inputAt = append(b.journal, found.Journal...), max(b.inputAt, found.Facts.InputAt)
	if found.Facts.Unrest != "" {
		b.page.Unsettled = cmp.Or(unrests[found.Facts.Unrest], "it is busy")
	}
	b.page.Reacting = b.page.GetReacting() || found.Facts.Deferred
	if found.Facts.Cut {
		b.page.Incomplete = "the page has too many elements to read them all"
	}
	if found.Facts.Sealed {
		b.page.Incomplete = "part of the page is in a closed shadow root, which cannot be read"
	}
	b.page.Nodes = slices.Grow(b.page.Nodes, len(found.Nodes))
	var children map[uint32]playwright.Frame
	copied := found.Copied
	for i, listed := range found.Nodes {
		if len(copied) > 0 && copied[0][0] == i {
			b.page.Copied, copied = append(b.page.Copied, &corev1.NodeRun{From: uint32(len(b.page.GetNodes())), Count: uint32(copied[0][1])}), copied[1:]
		}
		node := &listed.Node
		if origin != nil {
			node = shifted(node, depth, origin)
		}
		b.page.Nodes = append(b.page.Nodes, node)
		isFrame := node.GetTag() == "iframe" || node.GetTag() == "frame"
		if !isFrame || node.GetVisibility() != corev1.Visibility_VISIBILITY_VISIBLE || node.GetBox().GetWidth() <= 1 || node.GetBox().GetHeight() <= 1 {
			continue
		}
		if children == nil {
			children = b.frames.children(ctx, frame)
		}
		if inner, err := b.scanChild(ctx, children[node.GetId()]); err != nil {
			b.page.Incomplete = "one of its frames could not be read"
		} else if inner != nil {
			if inner.isErrorPage() {
				b.page.Incomplete = cmp.Or(b.whyRefused(children[node.GetId()]), b.page.GetIncomplete())
			}
			b.add(ctx, children[node.GetId()], inner, node.GetDepth()+1, node.GetBox())
		}
	}
}

// scanChild returns nil for a frame that has no document yet, as a lazy one
// has not until it is scrolled to. Asking it would wait for one.
func (b *pageBuilder) scanChild(ctx context.Context, frame playwright.Frame) (*scan, error) {
	if frame == nil {
		return nil, errors.New("the frame is not attached")
	}
	if frame.URL() == "" {
		return nil, nil
	}
	return b.scan(ctx, frame, 0, b.how)
}

func shifted(node *corev1.Node, depth uint32, origin *corev1.Box) *corev1.Node {
	node = proto.CloneOf(node)
	node.Depth += depth
	if box := node.GetBox(); box != nil {
		box.X, box.Y = box.GetX()+origin.GetX(), box.GetY()+origin.GetY()
	}
	return node
}
