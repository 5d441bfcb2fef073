package browserhost

import (
	"crypto/rand"
	"sync"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// editions holds the nodes that were last sent, so that an agent that still has
// them is sent only what differs. A node that has not changed is the same pointer.
type editions struct {
	mu    sync.Mutex
	name  string
	nodes []*corev1.Node
}

// answer takes out of page the nodes that the caller holds.
func (e *editions) answer(page *corev1.Page, held string) *browserhostv1.ObserveResponse {
	response := &browserhostv1.ObserveResponse{Page: page}
	if page == nil {
		return response
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	nodes := page.GetNodes()
	if held != "" && held == e.name {
		page.Nodes, response.Held = difference(e.nodes, nodes)
	}
	e.name, e.nodes = rand.Text(), nodes
	response.Edition = e.name
	return response
}

func (e *editions) forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.name, e.nodes = "", nil
}

func difference(old, nodes []*corev1.Node) (others []*corev1.Node, runs []*browserhostv1.HeldNodes) {
	places := make(map[*corev1.Node]int, len(old))
	for i, node := range old {
		places[node] = i
	}
	for i := 0; i < len(nodes); {
		from, known := places[nodes[i]]
		if !known {
			others, i = append(others, nodes[i]), i+1
			continue
		}
		count := 1
		for i+count < len(nodes) && from+count < len(old) && nodes[i+count] == old[from+count] {
			count++
		}
		runs, i = append(runs, &browserhostv1.HeldNodes{From: uint32(from), To: uint32(i), Count: uint32(count)}), i+count
	}
	return others, runs
}
