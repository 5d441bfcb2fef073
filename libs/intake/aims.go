package intake

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// Aims returns the origins that requests are aimed at: those of their base URLs, and of the addresses that their
// steps open or send to, as far as those are known before the run. A host that is not is left as it is written.
func Aims(requests ...*coordinatorv1.SubmitRequest) []*url.URL {
	found := map[string]*url.URL{}
	for _, req := range requests {
		f := req.GetFlow()
		aim := func(written string, in scope) {
			text, _ := in.expand(written)
			if at, err := address.Resolve(f.GetBaseUrl(), text); err == nil {
				scheme, rest, _ := strings.Cut(at, "://")
				host := rest[:strings.IndexAny(rest+"/", `/?#\`)]
				origin := &url.URL{Scheme: strings.ToLower(scheme), Host: strings.ToLower(host[strings.LastIndex(host, "@")+1:])}
				found[origin.String()] = origin
			}
		}
		w := &walk{flow: f, readings: Read(f), bound: func(*corev1.Step, *binding, scope) {}}
		w.visit = func(step *corev1.Step, in scope) {
			for instruction := range grammar.All(w.readings[step].Instructions) {
				for _, navigate := range flow.Parts[*corev1.Navigate](instruction) {
					aim(navigate.GetUrl(), in)
				}
				aim(instruction.GetRequest().GetUrl(), in)
			}
		}
		aim("", nil)
		w.run(w.begin(req.GetOptions().GetVariables(), nil, nil))
	}
	var all []*url.URL
	for _, origin := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[origin])
	}
	return all
}
