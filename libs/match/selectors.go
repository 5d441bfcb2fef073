package match

import (
	"slices"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// bySelector finds what the host says that a selector matches, as far as it is in sight. No tie is broken.
func (s search) bySelector() Result {
	t := s.target
	at := slices.IndexFunc(s.GetSelections(), func(each *corev1.Selection) bool { return proto.Equal(each.GetSelector(), t.GetSelector()) })
	if at < 0 {
		return Result{Missing: t, Unsure: true}
	}
	selected := refsOf(s.GetSelections()[at].GetElements())
	var all []candidate
	for i, node := range s.nodes {
		inScope := func(r Region) bool { return r.holds(i) }
		if node.GetTag() != "" && selected[ref{node.GetDocument(), node.GetId()}] && slices.ContainsFunc(s.scopes, inScope) &&
			s.reachable(i, corev1.Kind_KIND_OPTION, s.purpose, true) && s.qualifies(s.region(i)) {
			all = append(all, candidate{s.region(i), exact})
		}
	}
	if t.GetAnchor() != nil {
		anchors := s.findAnchors(t.GetAnchor(), s.scopes)
		if len(anchors.Matches) == 0 {
			return anchors
		}
		all = s.nearest(all, anchors.Matches, t.GetRelation())
	}
	var matches []Region
	for _, c := range all {
		matches = append(matches, c.Region)
	}
	if t.GetOrdinal() != 0 {
		matches = Nth(matches, t.GetOrdinal())
	}
	if len(matches) == 0 {
		return Result{Missing: t}
	}
	return Result{Matches: matches, Score: exact, Exact: t.GetOrdinal() >= 0}
}
