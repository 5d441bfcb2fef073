package browserhost

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Reading the nodes of a scan, which the script writes as a change from its last.

// A scanned node also has what only the host needs to know.
type scanned struct {
	corev1.Node
	Entry string
	// Password is set for a password field, even while it shows its text.
	Password bool
	// Copy, if set, stands for a run of the last scan's nodes: where it starts, and its length.
	Copy *[2]int
	// At is its box, from the corner of the node that holds it; nil if it has none.
	At *offset
}

type offset struct{ x, y, width, height float32 }

func (o *offset) UnmarshalText(text []byte) error {
	rest := string(text)
	for _, part := range []*float32{&o.x, &o.y, &o.width, &o.height} {
		var word string
		word, rest, _ = strings.Cut(rest, " ")
		number, err := strconv.ParseFloat(word, 32)
		if err != nil {
			return err
		}
		*part = float32(number)
	}
	return nil
}

// expand puts the last scan's nodes in place of the runs that stand for them, and readies the new ones.
func (s *session) expand(found, last *scan) error {
	const mostNodes = 1 << 20
	nodes := make([]*scanned, 0, max(len(last.Nodes), len(found.Nodes)))
	for _, node := range found.Nodes {
		switch {
		case node == nil:
		case node.Copy == nil:
			if node.Document = found.Facts.Document; node.GetTag() != "" {
				node.Visibility = cmp.Or(node.GetVisibility(), corev1.Visibility_VISIBILITY_VISIBLE)
			}
			s.vault.maskNode(&node.Node)
			nodes = append(nodes, node)
		default:
			from, count := node.Copy[0], node.Copy[1]
			if from < 0 || count < 0 || count > len(last.Nodes)-from || len(nodes) > mostNodes {
				return errors.New("read the page's elements: the report does not fit the last one")
			}
			nodes = append(nodes, last.Nodes[from:from+count]...)
		}
	}
	found.Nodes = nodes
	return nil
}

// place turns offsets into places in the frame's window. A node that has moved
// is replaced, since an earlier page that holds it may still be in use.
func place(nodes []*scanned) {
	var holders []*corev1.Box // Those of the open elements, by depth.
	for i, node := range nodes {
		holders = holders[:min(len(holders), int(node.GetDepth()))]
		if at := node.At; at != nil {
			x, y := at.x, at.y
			if len(holders) > 0 {
				x, y = x+holders[len(holders)-1].GetX(), y+holders[len(holders)-1].GetY()
			}
			if node.Box != nil && (node.GetBox().GetX() != x || node.GetBox().GetY() != y) {
				nodes[i] = &scanned{Entry: node.Entry, Password: node.Password, At: at}
				proto.Merge(&nodes[i].Node, &node.Node)
				node, nodes[i].Box = nodes[i], nil
			}
			if node.Box == nil {
				node.Box = &corev1.Box{X: x, Y: y, Width: at.width, Height: at.height}
			}
		}
		holders = append(holders, node.GetBox())
	}
}
