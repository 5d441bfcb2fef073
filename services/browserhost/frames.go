package browserhost

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A scan is the script's report on one document. The script shares the page's
// globals, so nothing in it is trusted to be more than well-formed.
type scan struct {
	Version string
	Facts   struct {
		Document, URL, Title, Unrest string
		InputAt                      int64 `json:"input_at"`
		Cut, Sealed, Deferred        bool
	}
	Journal []journalEntry
	// Copied holds the start and length of each run of nodes that a glance did not read.
	Copied [][2]int
	Nodes  []*scanned
	// Selected holds the ids that each of the session's selectors matches.
	Selected [][]uint32
	// Covered holds the ids of what is behind something that fills the window.
	Covered []uint32
}

type journalEntry struct {
	Text   string
	Notice bool
	Toast  *corev1.Node
	At     int64
}

// frameCache keeps the last scan of each frame, so that an unchanged page is
// not sent again, and a reference can be traced to its frame.
type frameCache struct {
	mu    sync.Mutex
	scans map[playwright.Frame]*scan
	// owners holds the id of each child frame's element in its parent.
	owners map[playwright.Frame]uint32
}

// scan reads a frame, first waiting up to wait for it to differ from its last scan.
func (s *session) scan(ctx context.Context, frame playwright.Frame, wait time.Duration, how manner) (*scan, error) {
	last := s.frames.last(frame)
	answer, err := s.call(ctx, frame, wait, "observe", map[string]any{
		"known": last.Version, "waitMs": int(wait.Milliseconds()), "glance": how.glance != browserhostv1.Glance_GLANCE_UNSPECIFIED, "styled": how.styled,
		"action": int(s.action.Load()), "selectors": s.plainSelectors(),
	})
	if err != nil {
		return nil, err
	}
	if answer == "" {
		return last, nil
	}
	found := &scan{}
	if err := json.Unmarshal([]byte(fmt.Sprint(answer)), found); err != nil {
		return nil, fmt.Errorf("read the page's elements: %w", err)
	}
	if err := s.expand(found, last); err != nil {
		return nil, err
	}
	place(found.Nodes)
	for i, entry := range found.Journal {
		if found.Journal[i].Text = s.vault.mask(entry.Text); entry.Toast != nil {
			s.vault.maskNode(entry.Toast)
		}
	}
	found.Facts.URL, found.Facts.Title = s.vault.mask(found.Facts.URL), s.vault.mask(found.Facts.Title)
	s.frames.put(frame, found)
	return found, nil
}

// last returns an empty scan for a frame that has had none.
func (c *frameCache) last(frame playwright.Frame) *scan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.scans[frame]; found != nil {
		return found
	}
	return &scan{}
}

func (c *frameCache) put(frame playwright.Frame, found *scan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scans == nil {
		c.scans = map[playwright.Frame]*scan{}
	}
	maps.DeleteFunc(c.scans, func(f playwright.Frame, _ *scan) bool { return detached(f) })
	c.scans[frame] = found
}

func (c *frameCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scans, c.owners = nil, nil
}

// element looks a reference up in the last scans. A nil reference is known, and is no element.
func (c *frameCache) element(ref *corev1.ElementRef) (found *element, known bool) {
	if ref == nil {
		return nil, true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for frame, last := range c.scans {
		if last.Facts.Document != ref.GetDocument() || detached(frame) {
			continue
		}
		if at := slices.IndexFunc(last.Nodes, func(node *scanned) bool { return node.GetId() == ref.GetId() }); at >= 0 {
			return &element{Node: &last.Nodes[at].Node, entry: last.Nodes[at].Entry, frame: frame, ref: fmt.Sprintf("%s:%d", ref.GetDocument(), ref.GetId())}, true
		}
	}
	return nil, false
}

// isPassword goes by the last scan of the element's frame.
func (c *frameCache) isPassword(field *element) bool {
	return slices.ContainsFunc(c.last(field.frame).Nodes, func(node *scanned) bool { return node.Password && node.GetId() == field.GetId() })
}

// children returns a frame's child frames by the ids of their elements,
// leaving out any that is going away.
func (c *frameCache) children(ctx context.Context, parent playwright.Frame) map[uint32]playwright.Frame {
	ctx, cancel := context.WithTimeout(ctx, responsePatience)
	defer cancel()
	children := map[uint32]playwright.Frame{}
	for _, child := range parent.Page().Frames() {
		if child.ParentFrame() != parent {
			continue
		}
		c.mu.Lock()
		id, known := c.owners[child]
		c.mu.Unlock()
		if !known {
			var err error
			if id, err = within(ctx, func() (uint32, error) { return ownerID(child) }); err != nil {
				continue
			}
			c.mu.Lock()
			if c.owners == nil {
				c.owners = map[playwright.Frame]uint32{}
			}
			c.owners[child] = id
			c.mu.Unlock()
		}
		children[id] = child
	}
	return children
}

// detached avoids Frame.IsDetached, which playwright-go reads without a lock.
func detached(frame playwright.Frame) bool {
	return frame.Page().IsClosed() || !slices.Contains(frame.Page().Frames(), frame)
}

func ownerID(frame playwright.Frame) (uint32, error) {
	handle, err := frame.FrameElement()
	if err != nil {
		return 0, err
	}
	answer, err := handle.Evaluate(`element => window[Symbol.for("qamesh")].idOf(element)`)
	id, _ := answer.(int)
	return uint32(id), err
}
