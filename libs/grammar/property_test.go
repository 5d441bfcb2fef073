package grammar

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The properties are tried on steps drawn with a fixed seed, so a failure repeats.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(3, 14)) }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func readOne(step string) Reading { return Read([]string{"Click the Name field", step})[1] }

func understood(t *testing.T, glob string) (steps []string) {
	all, _ := cases(t, glob)
	return slices.DeleteFunc(all, func(step string) bool { return readOne(step).Instructions == nil })
}

func same(a, b Reading) bool {
	return slices.EqualFunc(a.Instructions, b.Instructions, func(x, y *corev1.Instruction) bool { return proto.Equal(x, y) })
}

func TestQuotedTextIsNeverWording(t *testing.T) {
	r := seeded()
	words := slices.Sorted(maps.Keys(union(logic, connectors, verbs, kindPhrases, leadIns, setOf("(|)|-|>|é|日本"))))
	for range 400 {
		text := pick(r, words) + " " + pick(r, words) + " " + pick(r, words)
		for step, want := range map[string]string{
			`Type "%s" in the Name field`:      `fill [field "Name"] with %q`,
			`Click “%s” in the footer`:         `click [%q in [footer]]`,
			"Verify `%s` is not shown":         `check not text %q`,
			`Select "%s" from the Size picker`: `choose [option %q in [dropdown "Size"]]`,
		} {
			require.Equal(t, fmt.Sprintf(want, text), described(readOne(fmt.Sprintf(step, text))))
		}
	}
}

// A word that changes a step's meaning must change its reading, or have it refused.
func TestNoWordOfLogicIsDropped(t *testing.T) {
	r, steps := seeded(), understood(t, "testdata/[sw]*.txt")
	for range 2000 {
		step := pick(r, steps)
		tokens, _ := tokenize(step)
		// Asides, captions, reasons and comments are the author's own words.
		if strings.ContainsAny(step, "(-–—") || tokens.has(setOf("screenshot|so|since|because|as|to|,")) {
			continue
		}
		at := pick(r, tokens).from
		changed := step[:at] + " " + pick(r, []string{"not", "never", "except", "without", "unless"}) + " " + step[at:]
		if got := readOne(changed); got.Instructions != nil {
			assert.NotEqual(t, described(readOne(step)), described(got), changed)
		}
	}
}

func TestAPlaceIsNeverDropped(t *testing.T) {
	r := seeded()
	for _, step := range understood(t, "testdata/[sw]*.txt") {
		if tokens, _ := tokenize(step); strings.ContainsAny(step, "(-–—") || tokens.has(setOf("screenshot|so|since|because|as|to|,")) {
			continue
		}
		place := pick(r, []string{" in the Quux panel", " in the row for Quux", " next to Quux"})
		for _, changed := range []string{strings.TrimSuffix(step, ".") + place, "In the Quux panel, " + step} {
			got := readOne(changed)
			aimed := slices.ContainsFunc(got.Instructions, func(in *corev1.Instruction) bool {
				return in.GetInteract().GetTarget() != nil && !in.GetInteract().GetTarget().GetFocused() || in.GetCheck() != nil
			})
			if aimed && !strings.Contains(step, " it") {
				assert.Contains(t, described(got), "Quux", changed)
			}
		}
	}
}

func TestSpacingAndKindOfQuoteDoNotMatter(t *testing.T) {
	r := seeded()
	for _, step := range understood(t, "testdata/[sw]*.txt") {
		tokens, _ := tokenize(step)
		quotes := pick(r, [][2]string{{"“", "”"}, {"`", "`"}, {`"`, `"`}})
		var other strings.Builder
		last := 0
		for _, token := range tokens {
			if token.quoted {
				other.WriteString(step[last:token.from] + quotes[0] + token.text + quotes[1])
				last = token.to
			}
		}
		changed := pick(r, []string{" ", "\u00a0", "\ufeff"}) + other.String() + step[last:] + pick(r, []string{" ", "\r", "\t"})
		assert.Equal(t, described(readOne(step)), described(readOne(changed)), changed)
	}
}

// Steps spliced from the pieces of others are mostly nonsense. Each must be read the same way twice, or refused with advice.
func TestSplicedStepsAreReadOrRefused(t *testing.T) {
	r := seeded()
	steps, _ := cases(t, allCases)
	piece := func() []string {
		words := strings.Fields(pick(r, steps))
		from := r.IntN(len(words)) * r.IntN(2)
		return words[from : from+1+r.IntN(len(words)-from)]
	}
	for range *splices {
		step := strings.Join(slices.Concat(piece(), piece(), piece()[:r.IntN(2)]), " ")
		require.NotPanics(t, func() {
			reading := readOne(step)
			assert.True(t, same(reading, readOne(step)), step)
			assert.Equal(t, reading.Instructions == nil, reading.Problem != "" && reading.Advice != "", step)
		}, step)
	}
}

var splices = flag.Int("splices", 3000, "how many spliced steps to read")
