package verification

import (
	"fmt"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// examineGist judges reported speech. What nearly agrees is left to a model.
func (j judge) examineGist(check *corev1.Check, gist *corev1.GistCheck) finding {
	page, source, report := j.page, gist.GetSource(), gist.GetText()
	var messages [][]string
	f := finding{confidence: 0.8}
	// Each line of a place speaks for itself; a message speaks as a whole.
	byLine := func(r match.Region) {
		for _, line := range page.Lines(r) {
			messages = append(messages, []string{line})
		}
	}
	var holders match.Result
	isMessage := source.GetKind() == corev1.Kind_KIND_MESSAGE || source.GetKind() == corev1.Kind_KIND_TEXT && source.GetName() == ""
	switch {
	case source == nil:
		byLine(page.Whole())
	case isMessage:
		holders = page.Find(source, match.ToSee)
		for _, r := range holders.Matches {
			messages = append(messages, page.Lines(r))
		}
	default:
		if holders = page.FindHolder(source); len(holders.Matches) == 0 {
			return unheard(page, gist, holders)
		}
		for _, r := range holders.Matches {
			byLine(r)
			messages = append(messages, page.Lines(r), []string{r.GetValue()})
		}
		f.confidence, f.locator = 0.8*holders.Score, page.Locator(holders.Matches[0])
	}
	if source == nil || isMessage && source.GetWithin() == nil {
		for _, appeared := range page.GetJournal() {
			if counts(check, appeared, true) {
				messages = append(messages, []string{appeared.GetText()})
			}
		}
	}
	agreement, sentence := match.Agree(report, gist.GetTopic(), messages)
	if agreement == match.Unrelated && gist.GetTopic() && !isMessage && source != nil {
		if harboured, ok := harbour(page, source, holders, report); ok {
			return harboured
		}
	}
	// A message need not be marked as one, unless it must be an error, say.
	if isMessage && (agreement == match.Unrelated || agreement == match.Unclear) {
		messages = nil
		for _, line := range page.Unmarked(source) {
			messages = append(messages, []string{line})
		}
		if other, said := match.Agree(report, gist.GetTopic(), messages); other > agreement {
			agreement, sentence, f.confidence = other, said, 0.7
		}
	}
	switch agreement {
	case match.Agrees:
		f.holds, f.seen = true, fmt.Sprintf("The page says %s.", outcome.Quote(sentence))
	case match.Unclear:
		f.verdict = needsModel("The page says %s, which may or may not mean %s.", outcome.Quote(sentence), outcome.Quote(report))
	case match.Contradicts:
		f.seen = fmt.Sprintf("Looking for %s, found that the page says %s.", outcome.Quote(report), outcome.Quote(sentence))
	default:
		f.seen = fmt.Sprintf("Nothing there says %s.", outcome.Quote(report))
		// A page may say a thing in quite other words.
		if j.handOver && !check.GetNegated() && !gist.GetTopic() {
			f.verdict = needsModel("Nothing there says %s in those words.", outcome.Quote(report))
		} else if holders.Weak && !isMessage {
			return unheard(page, gist, match.Result{Missing: source, Unsure: true})
		} else if len(holders.Matches) > 0 {
			f.seen += page.List(holders.Matches)
		} else if holders.Missing != nil && holders.Missing != source {
			return unheard(page, gist, holders)
		}
	}
	return f
}

// unheard is the finding when the speaker was not found. What is said nowhere is not said by it.
func unheard(page *match.Page, gist *corev1.GistCheck, speaker match.Result) finding {
	if anywhere, _ := match.Agree(gist.GetText(), gist.GetTopic(), [][]string{page.Lines(page.Whole())}); anywhere == match.Unrelated && speaker.Unsure {
		return finding{confidence: 0.7, seen: fmt.Sprintf("Nothing on the page says %s.", outcome.Quote(gist.GetText()))}
	}
	return finding{verdict: page.Miss(speaker, match.AsPlace)}
}

func examineSignedIn(page *match.Page, check *corev1.SignedInCheck) finding {
	is, known, sign := page.SignedIn()
	user := check.GetUser()
	named := user != "" && page.Names(user)
	f := finding{confidence: 0.8, holds: is, seen: fmt.Sprintf("The page has the %s.", sign)}
	switch {
	case !known && named:
		f.holds, f.seen, f.confidence = true, fmt.Sprintf("The page greets %s, and does not ask to sign in.", outcome.Quote(user)), 0.7
	case !known:
		f.verdict = needsModel("The page offers neither to sign in nor to sign out.")
	case is && user != "" && !named:
		f.holds, f.seen = false, fmt.Sprintf("Someone is signed in, but the page does not name %s.", outcome.Quote(user))
	}
	return f
}
