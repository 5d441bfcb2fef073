package heal

import (
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A memory is a Sighting, read.
type memory struct {
	*element
	lookAlikes []*element
	// names holds the letters of the names of all else that was on the page.
	names map[string]bool
	// placeLeft is how near anything on the new page comes to standing where it stood.
	placeLeft float64
	// unchanged holds the look-alikes whose names are still on the new page.
	unchanged []*element
}

func recall(lost *corev1.Sighting) memory {
	m := memory{element: read(lost.GetElement()), names: map[string]bool{}}
	for _, signals := range lost.GetLookAlikes() {
		other := read(signals)
		if oneWidget(other, m.element) {
			continue
		}
		m.lookAlikes, m.names[other.name.letters] = append(m.lookAlikes, other), true
		// What a differently named control had too does not identify this one.
		for i, key := range other.keys {
			if key == m.keys[i] && !other.name.same(m.name) {
				m.keys[i] = ""
			}
		}
	}
	for _, name := range lost.GetOthers() {
		m.names[readWording(name).letters] = true
	}
	return m
}

func (m memory) on(page []*element) memory {
	m.unchanged = slices.DeleteFunc(slices.Clone(m.lookAlikes), func(old *element) bool {
		return m.kind == choice && old.kind != choice || !slices.ContainsFunc(page, func(other *element) bool { return other.name.same(old.name) })
	})
	for _, now := range page {
		m.placeLeft = max(m.placeLeft, sameContainer(m.element, now))
	}
	return m
}
