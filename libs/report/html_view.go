package report

import (
	"cmp"
	"fmt"
	"slices"
)

// pageView and the types below it are what page.html is rendered from.
type pageView struct {
	Tally  tally
	Flows  []flowView
	Groups []groupView
	// Linked counts the screenshots and videos that did not fit the budget.
	Linked    int
	BudgetMiB int64
}

type groupView struct {
	causeGroup
	Flows []flowView
}

type flowView struct {
	ID, Name, File string
	Flaky          bool
	// History is empty unless the flow has been flaky.
	History string
	// Heals counts those that nobody has approved.
	Heals int
	attemptView
	Earlier []attemptView
}

type attemptView struct {
	Attempt
	EndedAt, Cause string
	Advice         string
	Failing        *pictureView
	Rows           []stepView
	// Other holds the console entries and pictures that belong to no step.
	Other             stepView
	ConsoleUnreadable bool
	// Each of these is nil if it was not kept.
	Video, HAR, Console, Trace, SummaryFile *evidenceFile
}

type stepView struct {
	Step
	Label      string
	IsCriteria bool
	// IsHook is set for the before or the after steps.
	IsHook   bool
	Pictures []*pictureView
	Console  consoleExcerpt
	Flaws    []findingView
}

type findingView struct {
	Finding
	Picture *pictureView
}

type pictureView struct {
	File        *evidenceFile
	Description string
}

func pageViewOf(dir string, flows []Flow, budget int64) pageView {
	files := &evidenceFiles{dir: dir, byPath: map[string]*evidenceFile{}}
	page := pageView{Tally: tallyOf(flows), BudgetMiB: budget >> 20}
	for i, f := range flows {
		v := flowView{ID: fmt.Sprintf("flow-%d", i+1), Name: f.Name, File: f.File, attemptView: attemptViewOf(f.Attempt, files)}
		v.Flaky, v.History, v.Heals = f.Flaky, f.History.String(), len(openHeals(flows[i:i+1]))
		for _, a := range f.Earlier {
			v.Earlier = append(v.Earlier, attemptViewOf(a, files))
		}
		page.Flows = append(page.Flows, v)
	}
	for _, g := range causeGroups(flows) {
		v := groupView{causeGroup: g}
		for _, i := range g.members {
			v.Flows = append(v.Flows, page.Flows[i])
		}
		page.Groups = append(page.Groups, v)
	}
	page.Linked = files.embed(mediaByImportance(flows), budget)
	return page
}

func attemptViewOf(a Attempt, files *evidenceFiles) attemptView {
	v := attemptView{
		Attempt: a, EndedAt: a.endedAt(), Cause: a.cause(), Advice: a.freshAdvice(),
		Video: files.get(a.Evidence.Video), HAR: files.get(a.Evidence.HAR), Console: files.get(a.Evidence.Console),
		Trace: files.get(a.Evidence.Trace), SummaryFile: files.get(a.Evidence.Summary),
	}
	rows := map[int]*stepView{}
	addHook := func(hook *Step) {
		if hook != nil {
			v.Rows = append(v.Rows, stepView{Step: *hook, Label: string(hook.Status.verdict()), IsHook: true})
		}
	}
	addHook(a.Before)
	for _, s := range a.Steps {
		v.Rows = append(v.Rows, stepView{Step: s, Label: string(s.Status.verdict())})
	}
	if a.Criteria != nil {
		row := stepView{Step: *a.Criteria, Label: criteriaLabel(a.Criteria.Status), IsCriteria: true}
		row.Index = a.criteriaIndex()
		v.Rows = append(v.Rows, row)
	}
	addHook(a.After)
	for i := range v.Rows {
		row := &v.Rows[i]
		rows[row.Index] = row
		for _, s := range row.comparisons() {
			row.Pictures = append(row.Pictures, &pictureView{files.get(s.Path), s.Description})
		}
		for _, finding := range row.allFindings() {
			row.Flaws = append(row.Flaws, findingView{finding, &pictureView{files.get(finding.Screenshot), finding.Title}})
		}
	}
	rowOf := func(step int) *stepView { return cmp.Or(rows[step], &v.Other) }

	failing := a.failingScreenshot()
	for _, s := range a.Screenshots {
		if s.Path == "" {
			continue
		}
		picture := &pictureView{files.get(s.Path), s.Description}
		row := rowOf(s.Step)
		row.Pictures = append(row.Pictures, picture)
		if s.Path == failing {
			v.Failing = picture
		}
	}
	if v.Console != nil && !v.Console.Missing {
		err := readConsole(a.Evidence.Console, func(e ConsoleEntry) { rowOf(e.Step).Console.add(e) })
		v.ConsoleUnreadable = err != nil
	}
	return v
}

// comparisons returns the pictures of the failed comparisons in a step.
func (s Step) comparisons() (all []Screenshot) {
	for _, name := range []string{"baseline", "actual", "diff"} {
		if path := s.Pictures[name]; path != "" {
			all = append(all, Screenshot{Description: name, Path: path})
		}
	}
	for _, inner := range s.Steps {
		all = append(all, inner.comparisons()...)
	}
	return all
}

// mediaByImportance lists screenshots and videos in the order they may spend
// the budget. Flows that did not pass come first. Within each half, every
// failing screenshot comes before any other, and no video crowds out a picture.
func mediaByImportance(flows []Flow) []string {
	type tiers struct{ failing, pictures, videos []string }
	var troubled, passed tiers
	for _, f := range flows {
		t := &troubled
		if f.Status == Pass {
			t = &passed
		}
		for _, a := range append([]Attempt{f.Attempt}, f.Earlier...) {
			t.failing = append(t.failing, a.failingScreenshot())
			for _, s := range a.Screenshots {
				t.pictures = append(t.pictures, s.Path)
			}
			for _, step := range a.allSteps() {
				for _, s := range step.comparisons() {
					t.pictures = append(t.pictures, s.Path)
				}
				for _, finding := range step.allFindings() {
					t.pictures = append(t.pictures, finding.Screenshot)
				}
			}
			t.videos = append(t.videos, a.Evidence.Video)
		}
	}
	return slices.Concat(troubled.failing, troubled.pictures, troubled.videos, passed.failing, passed.pictures, passed.videos)
}
