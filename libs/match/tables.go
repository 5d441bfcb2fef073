package match

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Columns go by where cells are drawn, which also holds for spans, grids of
// divs, and a header that is a table of its own.

func isRow(node *corev1.Node) bool { return hasRole(node, "row") }

// headers returns the column headers in the scopes. A table with none has its first row.
func (p *Page) headers(scopes []Region) []int {
	var all []int
	for _, scope := range scopes {
		// A row's columns are named outside it.
		if table := p.ancestor(scope.from, isTable); table >= 0 && scope.Node != nil {
			scope = p.region(p.withHeader(table))
		}
		for i := scope.from; i < scope.to; i++ {
			if hasRole(p.nodes[i], "columnheader") && p.shown(i) {
				all = append(all, i)
			} else if isTable(p.nodes[i]) && p.withHeader(i) == i && !p.hasHeader(i) {
				if rows := p.outermost(p.region(i), func(j int) bool { return isRow(p.nodes[j]) }); len(rows) > 1 && p.allBold(rows[0]) {
					all = append(all, p.children(rows[0])...)
				}
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func isTable(node *corev1.Node) bool { return hasRole(node, "table", "grid", "treegrid") }

func (p *Page) hasHeader(i int) bool {
	return slices.ContainsFunc(p.nodes[i:p.end[i]], func(n *corev1.Node) bool { return hasRole(n, "columnheader") })
}

func (p *Page) allBold(row int) bool {
	return hasTag(p.nodes[p.parent[row]], "thead") || !slices.ContainsFunc(p.children(row), func(cell int) bool {
		return p.textLength(p.region(cell)) > 0 && !p.styled(p.region(cell), (*corev1.Node).GetBold)
	})
}

// withHeader widens a table that has no header to the wrapper that also holds the table just above it.
func (p *Page) withHeader(table int) int {
	for at, up := table, 0; at >= 0 && up < 4; at, up = p.parent[at], up+1 {
		if p.hasHeader(at) {
			if above := p.nodes[table].GetBox().GetY() - p.nodes[at].GetBox().GetY(); above < 100 {
				return at
			}
			break
		}
	}
	return table
}

// column returns the cells under a header, without those of totals.
func (p *Page) column(header int) []Region {
	table := p.ancestor(header, isTable)
	if table < 0 {
		return nil
	}
	rows := p.items(table)
	for at, up := p.parent[table], 0; len(rows) == 0 && at >= 0 && up < 3 && p.nodes[table].GetBox().GetY()-p.nodes[at].GetBox().GetY() < 10; at, up = p.parent[at], up+1 {
		rows = slices.DeleteFunc(p.items(at), func(i int) bool { return !isRow(p.nodes[i]) })
	}
	var cells []Region
	for _, row := range rows {
		if cell, ok := p.cell(row, header); ok {
			cells = append(cells, cell)
		}
	}
	return cells
}

func (p *Page) cell(row, header int) (Region, bool) {
	x, _ := middle(p.nodes[header].GetBox())
	for _, i := range p.outermost(p.region(row), func(i int) bool { return hasRole(p.nodes[i], "cell", "gridcell", "rowheader") }) {
		if box := p.nodes[i].GetBox(); float64(box.GetX()) <= x && x < float64(rightEdge(box)) && i != header {
			return p.region(i), true
		}
	}
	return Region{}, false
}

// inTable finds a column by its header: the header itself to see or click, its
// cells as a place, and with a row given, the one cell.
func (s search) inTable() Result {
	t, n := s.target, s.name()
	var headers []candidate
	for _, i := range s.headers(s.scopes) {
		if score := max(when(n.joined == "" && t.GetKind() == corev1.Kind_KIND_COLUMN && s.textLength(s.region(i)) > 0, exact), s.labelled(i, n, asLabel)); score > 0 {
			headers = append(headers, candidate{s.region(i), score})
		}
	}
	// A column of statuses often has no heading.
	if len(headers) == 0 && (n.joined == "status" || n.joined == "state") {
		blank := slices.DeleteFunc(s.headers(s.scopes), func(i int) bool {
			return s.textLength(s.region(i)) > 0 || !slices.ContainsFunc(s.column(i), func(cell Region) bool { return statuses[Fold(s.Text(cell))] })
		})
		if len(blank) == 1 {
			headers = []candidate{{s.region(blank[0]), hinted}}
		}
	}
	if len(headers) == 0 {
		return Result{Missing: t}
	}
	var rows []int
	if t.GetAnchor() != nil {
		anchors := s.findAnchors(t.GetAnchor(), s.scopes)
		if len(anchors.Matches) == 0 {
			return anchors
		}
		for _, anchor := range anchors.Matches {
			rows = append(rows, s.ancestor(anchor.from, isRow))
		}
	} else {
		for _, scope := range s.scopes {
			if row := s.ancestor(scope.from, isRow); row >= 0 && scope.Node != nil {
				rows = append(rows, row)
			}
		}
	}
	plain := s.as(&corev1.Target{Name: t.GetName(), Words: t.GetWords()})
	plain.purpose = ToSee
	named := plain.choose(headers, t.GetOrdinal())
	if len(rows) == 0 && s.purpose != AsPlace && t.GetKind() == corev1.Kind_KIND_COLUMN {
		if s.purpose == ToClick {
			named.Matches = s.handles(named.Matches)
		}
		return named
	}
	var cells []Region
	for _, header := range named.Matches {
		cells = append(cells, slices.DeleteFunc(s.column(header.from), func(cell Region) bool {
			return len(rows) > 0 && !slices.Contains(rows, s.ancestor(cell.from, isRow))
		})...)
	}
	if s.purpose == ToClick {
		cells = s.handles(cells)
	}
	return found(t, cells, max(named.Score, decorated))
}

// Cell finds what a row has in the column that target names.
func (p *Page) Cell(target *corev1.Target) Result {
	cell := proto.CloneOf(target)
	cell.Kind, cell.Alternatives = corev1.Kind_KIND_CELL, nil
	s := search{Page: p, target: cell, purpose: AsPlace, scopes: []Region{p.Whole()}}
	if target.GetWithin() != nil {
		s.scopes = p.Find(target.GetWithin(), AsPlace).Matches
	}
	inRow := slices.ContainsFunc(s.scopes, func(r Region) bool { return r.Node != nil && p.ancestor(r.from, isRow) >= 0 })
	if target.GetName() == "" || target.GetAnchor() == nil && !inRow {
		return Result{Missing: target}
	}
	return s.inTable()
}

// orInHeader looks in a column's header for a control that its cells lack, or that is said to be at its top.
func (s search) orInHeader(inCells Result) Result {
	t, column := s.target, s.target.GetWithin()
	atTop := t.GetPosition().GetVertical() == corev1.Direction_DIRECTION_UP
	if column.GetKind() != corev1.Kind_KIND_COLUMN || s.purpose != ToClick && s.purpose != ToOpen && s.purpose != ToType || t.GetOrdinal() != 0 || t.GetAnchor() != nil || len(inCells.Matches) > 0 && !atTop {
		return inCells
	}
	s.scopes = s.Find(column, ToSee).Matches
	if inHeader := s.inScopes(); len(inHeader.Matches) > 0 {
		return inHeader
	}
	return inCells
}

// cellsSaying reads "Number 2" as a column and what a row has in it.
func (s search) cellsSaying(phrase string) []Region {
	var cells []Region
	for _, header := range s.headers(s.scopes) {
		for column, value, more := "", phrase, true; more; {
			var word string
			word, value, more = strings.Cut(value, " ")
			if column = strings.TrimSpace(column + " " + word); more && s.labelled(header, newName(column, false), strictly) >= decorated || more && s.Compare(s.region(header), corev1.Operator_OPERATOR_STARTS_WITH, column+" sorted") {
				cells = append(cells, slices.DeleteFunc(s.column(header), func(cell Region) bool { return !s.Compare(cell, corev1.Operator_OPERATOR_EQUALS, value) })...)
			}
		}
	}
	return cells
}

// lacksInColumn is true if r is in a row whose table has that column, and the row's cell there lacks the text.
func (p *Page) lacksInColumn(r Region, want *corev1.ColumnText) (lacks bool) {
	row := p.ancestor(r.from, isRow)
	if row < 0 {
		return false
	}
	for _, header := range p.headersOf(row) {
		if cell, has := p.cell(row, header); has && p.labelled(header, newName(want.GetColumn(), false), strictly) >= decorated {
			if p.Position(cell, want.GetText()) >= 0 {
				return false
			}
			lacks = true
		}
	}
	return lacks
}

// headersOf is headers for one row, found once for its table.
func (p *Page) headersOf(row int) []int {
	table := p.ancestor(row, isTable)
	if _, known := p.columns[table]; !known {
		p.columns[table] = p.headers([]Region{p.region(row)})
	}
	return p.columns[table]
}
