package match

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What could stand in for an element that its name no longer finds.

// Controls returns up to most of the shown controls that could serve the purpose, those nearest to a place on the page first.
func (p *Page) Controls(purpose Purpose, place *corev1.Box, most int) []Region {
	var found []Region
	search{Page: p, target: &corev1.Target{}, purpose: purpose, scopes: []Region{p.Whole()}}.each(func(i int, fit float64) {
		if p.serves(i, fit, purpose) {
			found = append(found, p.region(i))
		}
	})
	return p.NearestTo(found, place, most)
}

func (p *Page) serves(i int, fit float64, purpose Purpose) bool {
	node := p.nodes[i]
	if purpose == ToUpload && node.GetAttributes()["type"] == "file" {
		return true
	}
	// What is inside a button is part of it, and a label is part of its field.
	part := node.GetRole() == "" && !node.GetEditable() && (node.GetLabelFor() != 0 || p.ancestor(p.parent[i], func(n *corev1.Node) bool { return hasRole(n, pressables...) }) >= 0)
	return isControl(node) && fit >= plain && !part && node.GetTag() != "option"
}

// NearestTo sorts regions by their distance from a place, given as in Signals, and keeps up to most.
func (p *Page) NearestTo(regions []Region, place *corev1.Box, most int) []Region {
	x, y := middle(place)
	x, y = x+float64(p.root().GetBox().GetX()), y+float64(p.root().GetBox().GetY())
	away := func(r Region) float64 {
		ownX, ownY := middle(r.GetBox())
		return math.Hypot(ownX-x, ownY-y)
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Compare(away(a), away(b)) })
	return regions[:min(most, len(regions))]
}

// Contenders returns the controls of which all that a target says is true, apart from its name and its ordinal.
func (p *Page) Contenders(target *corev1.Target, purpose Purpose) []Region {
	t := proto.CloneOf(target)
	t.Name, t.Verbatim, t.Reason, t.KindWord, t.Aliases, t.Alternatives, t.Ordinal, t.Duty = "", "", "", "", nil, nil, 0, 0
	s := search{Page: p, target: t, purpose: purpose, scopes: []Region{p.Whole()}}
	if t.GetWithin() != nil {
		s.scopes = p.Find(t.GetWithin(), AsPlace).Matches
	}
	var found []candidate
	s.each(func(i int, fit float64) {
		if p.serves(i, fit, purpose) && s.qualifies(p.region(i)) {
			found = append(found, candidate{p.region(i), fit})
		}
	})
	if t.GetAnchor() != nil {
		found = s.besides(found, s.findAnchors(t.GetAnchor(), s.scopes).Matches)
	}
	var regions []Region
	for _, c := range s.inFront(found) {
		regions = append(regions, c.Region)
	}
	return regions
}

// besides keeps each candidate that would be in the target's relation to an anchor if it were the only one.
func (s search) besides(found []candidate, anchors []Region) []candidate {
	anchors = anchors[:min(len(anchors), 20)]
	return slices.DeleteFunc(found, func(c candidate) bool {
		if relation := s.target.GetRelation(); relation == corev1.Relation_RELATION_BELOW || relation == corev1.Relation_RELATION_ABOVE {
			return len(s.stacked([]candidate{c}, anchors)) == 0
		}
		return len(s.nearest([]candidate{c}, anchors, s.target.GetRelation())) == 0
	})
}

// NamesRecord is true if a target's words say which row or card it is in.
func NamesRecord(target *corev1.Target) bool {
	return target.GetAnchor() != nil || target.GetOrdinal() != 0 || IsRecordKind(target.GetWithin().GetKind())
}

// Pin makes an element what that very target means, for any purpose that it can serve.
func (p *Page) Pin(target *corev1.Target, r Region) { p.pinned, p.pin = target, r }

// Namesakes counts the controls of that role and name: those that are shown, and those that are hidden.
func (p *Page) Namesakes(role, name string) (shown, hidden int) {
	for i, node := range p.nodes {
		if name == "" || !isControl(node) || node.GetRole() != role || Fold(p.Name(p.region(i))) != Fold(name) {
			continue
		}
		if p.shown(i) {
			shown++
		} else {
			hidden++
		}
	}
	return shown, hidden
}

var errorWords = regexp.MustCompile(`(?i)^\W*(?:(?:http |error )?[45]\d\d\b|error\W*$|oops|whoops|sorry\b|forbidden|unauthori[sz]ed)|` +
	`\b(?:(?:server|application|unexpected|fatal|internal) error|error (?:has )?occurred|not found|went wrong|unavailable|bad gateway|access denied|under maintenance|down for maintenance|session (?:has )?expired|timed out|(?:could not|couldn't|failed to|unable to) (?:load|connect))\b`)

// Trouble returns the title, heading or message by which the page reports an error; "" if it reports none.
func (p *Page) Trouble() string {
	texts := p.titles()
	for _, i := range p.outermost(p.Main(), func(i int) bool { return isHeading(p.nodes[i]) && p.shown(i) }) {
		if p.record(i) < 0 {
			texts = append(texts, p.Text(p.region(i)))
		}
	}
	if at := slices.IndexFunc(texts, errorWords.MatchString); at >= 0 {
		return texts[at]
	}
	for _, message := range p.Messages(p.Whole(), bad) {
		// Red letters alone may be a price, or a brand's colour.
		if text := p.Text(message); markedTone(message.Node) == bad || badNews.MatchString(Fold(text)) || errorWords.MatchString(text) {
			return text
		}
	}
	return ""
}

// Loading is true while the page shows that more is to come.
func (p *Page) Loading() bool {
	return slices.ContainsFunc(p.Find(&corev1.Target{Kind: corev1.Kind_KIND_SPINNER}, ToSee).Matches, func(r Region) bool { return r.Value == nil && r.GetRole() != "progressbar" })
}
