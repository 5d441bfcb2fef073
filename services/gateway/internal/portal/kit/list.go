package kit

import (
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Query is where a list stands. All of that is in the address: the search as q, each filter by its name, and as page the token of each page so far.
type Query struct {
	URL *url.URL
	// Prefix tells apart the parameters of two lists on one page.
	Prefix string
	// Size is that of a page; 0 for the usual.
	Size uint32
}

// Get returns the value of a filter.
func (q Query) Get(name string) string {
	return strings.ToValidUTF8(strings.TrimSpace(q.URL.Query().Get(q.Prefix+name)), "")
}

// Allows is true unless a filter is set to something other than these values.
func (q Query) Allows(name string, values ...string) bool {
	return q.Get(name) == "" || slices.Contains(values, q.Get(name))
}

// Search is what was typed.
func (q Query) Search() string { return q.Get("q") }

func (q Query) pages() []string { return q.URL.Query()[q.Prefix+"page"] }

// GetPageSize makes it a call.Paged.
func (q Query) GetPageSize() uint32 { return q.Size }

// GetPageToken is empty for the first page.
func (q Query) GetPageToken() string {
	if pages := q.pages(); len(pages) > 0 {
		return strings.ToValidUTF8(pages[len(pages)-1], "?")
	}
	return ""
}

func (q Query) at(pages []string) string {
	query := q.URL.Query()
	query[q.Prefix+"page"] = pages
	return (&url.URL{Path: q.URL.Path, RawQuery: query.Encode()}).String()
}

// A Filter with no options takes text. One that is Hidden is set only by links, and one that Widens shows more when it is set.
type Filter struct {
	Name, Label    string
	Options        []Option
	Hidden, Widens bool
}

// A Column that is Minor is left out on a narrow screen.
type Column[T any] struct {
	Title string
	Cell  func(T) templ.Component
	Minor bool
	// Class is for its cells.
	Class string
}

// Minor returns such a column of text.
func Minor[T any](title string, text func(T) string) Column[T] {
	return Column[T]{Title: title, Minor: true, Cell: func(each T) templ.Component { return Text(text(each)) }}
}

// A List is one page of rows.
type List[T any] struct {
	Query
	// Noun is what they are, in the plural.
	Noun    string
	Filters []Filter
	// Card, if set, shows a row in place of Columns.
	Columns []Column[T]
	Card    func(T) templ.Component
	Rows    []T
	// Next is the token of the next page.
	Next string
	// Empty is shown if there are no rows, and no filter is set.
	Empty templ.Component
	// AlwaysFilters keeps the filters beside Empty, for a list that they can add to.
	AlwaysFilters bool
}

// Sift takes the page from all the rows that there are. look returns a row's text to search, and whether the filters allow it.
func (l *List[T]) Sift(all []T, look func(T) (text string, allowed bool)) (err error) {
	search := strings.ToLower(l.Search())
	l.Rows, l.Next, err = call.Slice(slices.DeleteFunc(slices.Clone(all), func(each T) bool {
		text, allowed := look(each)
		return !allowed || !strings.Contains(strings.ToLower(text), search)
	}), l.Query)
	return err
}

// unfiltered is the list's address with nothing set; "" if that is where it is.
func (l *List[T]) unfiltered() string {
	cleared, isSet := []string{l.Prefix + "q", "", l.Prefix + "page", ""}, l.Search() != "" || l.pages() != nil
	for _, f := range l.Filters {
		if !f.Widens {
			cleared, isSet = append(cleared, l.Prefix+f.Name, ""), isSet || l.Get(f.Name) != ""
		}
	}
	if !isSet {
		return ""
	}
	return With(l.URL, cleared...)
}
