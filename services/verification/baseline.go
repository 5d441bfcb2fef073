package verification

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"path"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/sight"
)

// retake is the pause between pictures of a page that may still be moving.
const retake = 150 * time.Millisecond

type compared = *verificationv1.CompareResponse

func (s server) Compare(ctx context.Context, req *verificationv1.CompareRequest) (*verificationv1.CompareResponse, error) {
	timeout := hosts.Left(ctx, req.GetTimeout().AsDuration())
	giveUp := time.Now().Add(timeout)
	if err := s.hosts.Watch(ctx, req.GetSession(), timeout, hosts.Settled); err != nil {
		return nil, err
	}
	var baseline image.Image
	if !req.GetUpdate() {
		var err error
		if baseline, err = s.baseline(ctx, req); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &verificationv1.CompareResponse{Outcome: outcome.Advise(outcome.Error("The baseline %s cannot be read: %v.", req.GetBaseline(), err), "record it again with --update-baselines")}, nil
		}
	}
	// With no baseline, each picture is compared with the one before, until the page stands still.
	for against, try := baseline, 1; ; try++ {
		late := try > 1 && time.Now().After(giveUp)
		now, problem, err := s.view(ctx, req)
		if err != nil || problem != nil && late {
			return &verificationv1.CompareResponse{Outcome: problem}, err
		}
		if problem == nil && against != nil {
			c, err := compare(against, now, req.GetCheck().GetTolerance())
			switch {
			case err != nil:
				return nil, err
			case baseline != nil && (c.alike || late):
				return s.verdict(ctx, req, c)
			case c.alike:
				return s.record(ctx, req, now)
			case late:
				return &verificationv1.CompareResponse{Outcome: outcome.Advise(unsettled("No baseline was recorded, because the page keeps changing."), "leave out what moves: … ignoring the clock")}, nil
			}
		}
		if baseline == nil && problem == nil {
			against = now
		}
		select {
		case <-time.After(retake * time.Duration(min(try, 6))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// signature follows the picture in a baseline that was recorded unasked. Without it, a task that comes
// again, or a later attempt, would compare the page with what the execution had itself just recorded, and pass.
func signature(req *verificationv1.CompareRequest) []byte {
	return []byte("recorded in " + path.Dir(req.GetSession().GetId()))
}

func (s server) baseline(ctx context.Context, req *verificationv1.CompareRequest) (image.Image, error) {
	file, err := s.Baselines.Open(ctx, req.GetBaseline())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	} else if bytes.HasSuffix(data, signature(req)) {
		return nil, fs.ErrNotExist
	}
	return sight.Decode(data)
}

// view returns the part of the page that a check is about, with its masks painted; or else why it cannot.
func (s server) view(ctx context.Context, req *verificationv1.CompareRequest) (image.Image, *corev1.Outcome, error) {
	shot, err := s.hosts.Photograph(ctx, req.GetSession())
	if errors.Is(err, hosts.ErrNoPicture) {
		return nil, outcome.Error("The page could not be compared, because %v.", err), nil
	} else if err != nil {
		return nil, nil, err
	}
	page, area := shot.Page, shot.Bounds()
	if target := req.GetCheck().GetTarget(); target != nil {
		found := page.Find(target, match.AsPlace)
		if len(found.Matches) == 0 {
			found = page.Find(target, match.ToSee)
		}
		if len(found.Matches) == 0 {
			return nil, page.Miss(found, match.ToSee), nil
		} else if len(found.Matches) > 1 {
			return nil, page.Ambiguity(target, found.Matches), nil
		}
		if area = shot.Area(page.Extent(found.Matches[0])).Intersect(area); area.Empty() {
			return nil, outcome.Fail("The %s takes up no room on the page.", page.Locator(found.Matches[0])), nil
		}
	}
	view := shot.Crop(area)
	for _, mask := range req.GetCheck().GetMasks() {
		found := page.Find(mask, match.ToSee)
		// An advertisement that is away needs no mask. What the rules do not know may still be there.
		if len(found.Matches) == 0 && found.Unsure {
			return nil, outcome.Advise(outcome.Error("Could not tell what on the page is %s, to leave it out.", outcome.Quote(mask.GetWords())), "name it by its text, its label or its id"), nil
		}
		for _, r := range found.Matches {
			sight.Fill(view, shot.Area(page.Extent(r)).Inset(-1).Sub(area.Min), sight.MaskColour)
		}
	}
	return view, nil, nil
}

type comparison struct {
	before, now, diff image.Image
	pixels, of        int
	alike             bool
}

func compare(before, now image.Image, tolerance float64) (c comparison, err error) {
	c.before, c.now = before, now
	c.pixels, c.of, c.diff, err = sight.Difference(before, now)
	c.alike = float64(c.pixels) <= tolerance/100*float64(c.of)
	return c, err
}

func (s server) verdict(ctx context.Context, req *verificationv1.CompareRequest, c comparison) (compared, error) {
	seen := fmt.Sprintf("%d of %d pixels (%.2g%%) differ from the baseline.", c.pixels, c.of, 100*float64(c.pixels)/float64(max(1, c.of)))
	if c.of == 0 {
		return &verificationv1.CompareResponse{Outcome: outcome.Error("All of it is left out, so the check could never fail.")}, nil
	} else if c.alike {
		return &verificationv1.CompareResponse{Outcome: outcome.Pass("%s", seen)}, nil
	}
	if was, is := c.before.Bounds().Size(), c.now.Bounds().Size(); was != is {
		seen += fmt.Sprintf(" It was %d by %d, and is %d by %d.", was.X, was.Y, is.X, is.Y)
	}
	answer := &verificationv1.CompareResponse{Outcome: outcome.Advise(outcome.Fail("%s", seen), "if the change is meant, run with --update-baselines")}
	for i, picture := range []image.Image{c.before, c.now, c.diff} {
		name := []string{"baseline", "actual", "diff"}[i]
		key, err := s.keep(ctx, req.GetEvidence(), name, picture)
		if err != nil {
			return nil, err
		} else if key != "" {
			answer.Pictures = append(answer.Pictures, &corev1.Picture{Key: key, Description: name, Baseline: map[string]string{"actual": req.GetBaseline()}[name]})
		}
	}
	return answer, nil
}

// record is never a clean pass: nothing has been compared.
func (s server) record(ctx context.Context, req *verificationv1.CompareRequest, view image.Image) (compared, error) {
	file, err := sight.Encode(view)
	if !req.GetUpdate() {
		file = append(file, signature(req)...)
	}
	if err == nil {
		err = s.Baselines.Put(ctx, req.GetBaseline(), bytes.NewReader(file))
	}
	verdict := outcome.Because(outcome.Error("There was no baseline, so nothing was compared. This one was recorded: %s", req.GetBaseline()), corev1.Reason_REASON_NO_BASELINE, "")
	verdict.Advice = "look at it and run again; --update-baselines records all of a run's at once"
	if req.GetUpdate() {
		verdict = outcome.Pass("")
		verdict.Warnings = []string{"Nothing was compared: the baseline " + req.GetBaseline() + " was recorded."}
	}
	return &verificationv1.CompareResponse{Outcome: verdict}, err
}

// keep stores a picture as evidence, unless prefix is empty.
func (s server) keep(ctx context.Context, prefix, name string, picture image.Image) (key string, err error) {
	if prefix == "" {
		return "", nil
	}
	file, err := sight.Encode(picture)
	if key = prefix + name + ".png"; err == nil {
		err = s.Evidence.Put(ctx, key, bytes.NewReader(file))
	}
	return key, err
}
