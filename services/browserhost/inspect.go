package browserhost

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

// factsPause is the time between looks at what the browser has seen.
const factsPause = 30 * time.Millisecond

// inspect is to a topic's facts what observe is to a page.
func (s *session) inspect(ctx context.Context, req *browserhostv1.InspectRequest) (*browserhostv1.Facts, error) {
	if req.GetTopic() == browserhostv1.Topic_TOPIC_ACCOUNT {
		facts := &browserhostv1.Facts{Action: s.action.Load()}
		s.accountForTraffic(facts)
		s.accountForConsole(facts)
		return facts, nil
	}
	if err := s.makeUpForHurry(); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(req.GetWait().AsDuration())
	for failures := 0; ; {
		if err := s.clearDialogs(); err != nil {
			return nil, err
		}
		facts, err := s.gather(ctx, req)
		switch {
		case err == nil:
			failures = 0
			encoded, err := proto.Marshal(facts)
			if err != nil {
				return nil, err
			}
			if facts.Version = fmt.Sprintf("%x", sha256.Sum256(encoded)); facts.GetVersion() != req.GetAfterVersion() {
				return facts, nil
			}
			if time.Now().After(deadline) {
				return nil, nil
			}
		case (errors.Is(err, playwright.ErrPlaywright) || errors.Is(err, errDialog)) && failures < mostFailures:
			failures++
		default:
			return nil, err
		}
		if err := pause(ctx, factsPause); err != nil {
			return nil, err
		}
	}
}

// gather finds out whether the page has settled before it reads the facts, so
// that they hold all that came before that.
func (s *session) gather(ctx context.Context, req *browserhostv1.InspectRequest) (*browserhostv1.Facts, error) {
	ctx, done := s.dialogs.unblocked(ctx)
	defer done()
	page, err := s.page()
	if err != nil {
		return nil, err
	}
	facts := &browserhostv1.Facts{Unsettled: s.traffic(), Action: s.action.Load()}
	for _, frame := range liveFrames(page) {
		reason, err := s.call(ctx, frame, 0, "restless", nil)
		if err != nil {
			return nil, err
		}
		facts.Unsettled = cmp.Or(facts.GetUnsettled(), unrests[fmt.Sprint(reason)])
	}
	facts.Unsettled = cmp.Or(facts.GetUnsettled(), s.traffic())
	switch req.GetTopic() {
	case browserhostv1.Topic_TOPIC_TABS:
		all, open := s.tabs.list()
		for _, t := range all {
			facts.Tabs = append(facts.Tabs, &browserhostv1.Tab{Url: s.clip(t.URL(), longestURL), Action: t.action, Closed: !slices.Contains(open, t)})
		}
	case browserhostv1.Topic_TOPIC_DOWNLOADS:
		s.downloads.report(facts)
	case browserhostv1.Topic_TOPIC_TRAFFIC:
		s.exchanges.report(facts)
	case browserhostv1.Topic_TOPIC_CONSOLE:
		s.reportConsole(facts)
	case browserhostv1.Topic_TOPIC_LAYOUT:
		facts.Layout, err = s.measure(ctx, page, req)
	}
	return facts, err
}

// liveFrames leaves out those that have no document yet, since asking one would wait for it.
func liveFrames(page playwright.Page) []playwright.Frame {
	return slices.DeleteFunc(slices.Clone(page.Frames()), func(frame playwright.Frame) bool { return frame.URL() == "" })
}

func (s *session) measure(ctx context.Context, page playwright.Page, req *browserhostv1.InspectRequest) (*browserhostv1.Layout, error) {
	target, known := s.frames.element(req.GetElement())
	if !known {
		return nil, nil
	}
	target = cmp.Or(target, &element{frame: page.MainFrame()})
	layout := &browserhostv1.Layout{}
	if err := s.ask(ctx, target.frame, "layout", target.ref, layout); lapsed(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	layout.Overhang = s.clip(layout.GetOverhang(), longestURL)
	layout.Flaws = slices.DeleteFunc(layout.Flaws, func(flaw *browserhostv1.Flaw) bool { return flaw == nil })
	for _, flaw := range layout.GetFlaws() {
		flaw.Element = s.clip(flaw.GetElement(), longestURL)
	}
	return layout, nil
}

// ask is call for a function that returns plain data, which it reads into answer.
func (s *session) ask(ctx context.Context, frame playwright.Frame, name string, argument, answer any) error {
	result, err := s.call(ctx, frame, 0, name, argument)
	if err != nil {
		return err
	}
	return reread(result, answer)
}

func reread(result, answer any) error {
	data, err := json.Marshal(result)
	if err == nil {
		err = json.Unmarshal(data, answer)
	}
	if err != nil {
		return fmt.Errorf("read the page's answer: %w", err)
	}
	return nil
}
