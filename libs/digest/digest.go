// Package digest makes what a model is shown of a page: text of bounded size,
// a numbered list of controls, and a picture. Text that speaks to a model is
// left out of all three. It is pure, and takes pages that are redacted already.
package digest

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/match"
)

// These are in bytes.
const (
	longestText = 8000
	longestLine = 600
	mostNotices = 5
)

// Page is sent as JSON.
type Page struct {
	// Path leaves out the host, and the query, which may hold a token.
	Path  string   `json:"path"`
	Title string   `json:"title,omitempty"`
	Text  []string `json:"text"`
	// Notices came since the last input, and may have gone.
	Notices []string `json:"just_appeared,omitempty"`
	// Cut is set if some of the page is not here.
	Cut bool `json:"incomplete,omitempty"`
	// Hostile is set if text was left out because it speaks to a model.
	Hostile bool `json:"-"`
}

// HostileWarning is for a step whose page was [Page.Hostile].
const HostileWarning = "The page has text that gives orders to a model. It was kept from the model."

// Of sums up a page. If it is too long, the lines that share words with about are kept first, then the main content.
func Of(page *match.Page, about string) Page {
	d := Page{Cut: page.GetIncomplete() != "", Text: []string{}}
	if _, partial := page.Partial([]match.Region{page.Whole()}); partial {
		d.Cut = true
	}
	tame := func(text string) string {
		clean := Disarm(text)
		d.Hostile, d.Cut = d.Hostile || clean != text, d.Cut || len(clean) > longestLine
		return Clip(clean, longestLine)
	}
	if u, err := url.Parse(page.GetUrl()); err == nil {
		route, _, _ := strings.Cut(u.Fragment, "?")
		if d.Path = u.Path; route != "" && !strings.Contains(route, "=") {
			d.Path += "#" + route
		}
	}
	d.Path, d.Title = tame(d.Path), tame(page.GetTitle())
	lines := page.Outline()
	for i := range lines {
		lines[i].Text = tame(lines[i].Text)
	}
	kept := within(lines, match.Stems(about), longestText)
	for _, i := range kept {
		d.Text = append(d.Text, lines[i].Text)
	}
	d.Cut = d.Cut || len(kept) < len(lines)
	for _, appeared := range slices.Backward(page.GetJournal()) {
		if (appeared.GetNotice() || len(page.GetJournal()) <= 2) && len(d.Notices) < mostNotices {
			d.Notices = append(d.Notices, Clip(Disarm(appeared.GetText()), longestLine))
		}
	}
	return d
}

// within returns the indexes, in order, of the lines that fit in room.
func within(lines []match.Line, sought []string, room int) []int {
	const overhead = 3
	order, size := make([]int, len(lines)), 0
	for i, line := range lines {
		order[i], size = i, size+len(line.Text)+overhead
	}
	if size <= room {
		return order
	}
	havers, scores := map[string][]int{}, make([]float64, len(lines))
	for i, line := range lines {
		if line.Main {
			scores[i] = 0.1
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(match.Stems(line.Text)))) {
			if slices.Contains(sought, word) {
				havers[word] = append(havers[word], i)
			}
		}
	}
	for _, word := range sought {
		for _, i := range havers[word] {
			scores[i] += 1 / float64(len(havers[word]))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	order = slices.DeleteFunc(order, func(i int) bool {
		room -= len(lines[i].Text) + overhead
		return room < 0
	})
	slices.Sort(order)
	return order
}

// Shows is true if a model's quotation is really in the digest.
func (d Page) Shows(quote string) bool {
	want := Letters(quote)
	return want != "" && !strings.Contains(quote, withheld) &&
		strings.Contains(" "+Letters(strings.Join(slices.Concat([]string{d.Path, d.Title}, d.Text, d.Notices), " "))+" ", " "+want+" ")
}

var word = regexp.MustCompile(`\p{Han}|\p{Hiragana}|\p{Katakana}|\p{Thai}|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|\pN+`)

// Letters leaves out case and punctuation, which models do not copy faithfully.
func Letters(text string) string { return strings.Join(word.FindAllString(match.Fold(text), -1), " ") }

// Clip cuts text to at most that many bytes and an ellipsis, at a space if there is one.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	if space := strings.LastIndexByte(text[:most], ' '); space > most/2 {
		most = space
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
