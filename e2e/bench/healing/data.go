package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal/healtest"
)

// A trial is one lost element, the new page, and the labels, which the healer never sees.
type trial struct {
	site       string
	lost       *corev1.Sighting
	candidates []*corev1.Signals
	// accept holds the candidates that are right, and widget those to delete so that it is gone.
	accept, widget []int
}

// only is the trial with some of its candidates.
func (t trial) only(keep func(int) bool) trial {
	kept := trial{site: t.site, lost: t.lost}
	for i, candidate := range t.candidates {
		if !keep(i) {
			continue
		}
		if slices.Contains(t.accept, i) {
			kept.accept = append(kept.accept, len(kept.candidates))
		}
		if slices.Contains(t.widget, i) {
			kept.widget = append(kept.widget, len(kept.candidates))
		}
		kept.candidates = append(kept.candidates, candidate)
	}
	return kept
}

func (t trial) gone() trial {
	return t.only(func(i int) bool { return !slices.Contains(t.widget, i) })
}

type site struct {
	Site       string
	OldURL     string `json:"old_url"`
	NewURL     string `json:"new_url"`
	Candidates []element
	Targets    []struct {
		Old            element
		Accept, Widget []int
	}
}

type element struct {
	Tag, ID, Name, Class, Alt, Href, Text, XPath, IDXPath string

	IsButton   bool   `json:"is_button"`
	Neighbours string `json:"neighbor_text"`
	Box        [4]float32
}

func load(path string) ([]trial, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s is not a gzip file: %w", path, err)
	}
	var trials []trial
	for line, decoder := 1, json.NewDecoder(unzipped); ; line++ {
		var s site
		if err := decoder.Decode(&s); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		more, err := s.trials()
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		trials = append(trials, more...)
	}
	if len(trials) == 0 {
		return nil, fmt.Errorf("%s has no cases", path)
	}
	return trials, nil
}

// trials takes a site's other targets as look-alikes: they are all that is known of its old page.
func (s site) trials() ([]trial, error) {
	var candidates, olds []*corev1.Signals
	for _, candidate := range s.Candidates {
		candidates = append(candidates, candidate.signals(s.NewURL))
	}
	for _, target := range s.Targets {
		olds = append(olds, target.Old.signals(s.OldURL))
	}
	var trials []trial
	for i, target := range s.Targets {
		labels := slices.Concat(target.Accept, target.Widget)
		if len(target.Accept) == 0 || len(target.Widget) == 0 || slices.Min(labels) < 0 || slices.Max(labels) >= len(candidates) {
			return nil, fmt.Errorf("target %d needs an accept and a widget that index the candidates", i)
		}
		lost := healtest.Sighting(olds[i], slices.Delete(slices.Clone(olds), i, i+1))
		trials = append(trials, trial{s.Site, lost, candidates, target.Accept, target.Widget})
	}
	return trials, nil
}

// roles leaves out li, which in this data is a link's wrapper far more often than an item to choose.
var roles = map[string]string{
	"a": "link", "button": "button", "input": "textbox", "textarea": "textbox", "select": "combobox",
	"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "h5": "heading",
}

func (e element) signals(capture string) *corev1.Signals {
	s := &corev1.Signals{
		Role: roles[e.Tag], Tag: e.Tag, Name: e.Text, Path: e.XPath, IdPath: e.IDXPath, Neighbours: e.Neighbours,
		Attributes: map[string]string{"id": e.ID, "name": e.Name, "class": e.Class, "alt": e.Alt, "href": withinSite(e.Href, capture)},
		Box:        &corev1.Box{X: e.Box[0], Y: e.Box[1], Width: e.Box[2], Height: e.Box[3]},
	}
	if e.IsButton && e.Tag != "a" {
		s.Role = "button"
	}
	return s
}

// withinSite makes an address on the captured site a path, as Signals has it.
func withinSite(href, capture string) string {
	link, err := url.Parse(href)
	page, pageErr := url.Parse(capture[max(0, strings.LastIndex(capture, "/http")+1):])
	if err != nil || pageErr != nil || link.Host == "" || strings.TrimPrefix(link.Host, "www.") != strings.TrimPrefix(page.Host, "www.") {
		return href
	}
	_, rest, _ := strings.Cut(href, link.Host)
	return "/" + strings.TrimPrefix(rest, "/")
}
