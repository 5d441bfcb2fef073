package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	overflowNouns = "horizontal_overflow|horizontal_scroll|horizontal_scrolling|horizontal_scrollbar|horizontal_scroll_bar|sideways_scrolling|overflow"
	overflowVerbs = "overflow|overflows|overflow_horizontally|overflows_horizontally|overflow_the_viewport|overflow_the_screen"
	scrollVerbs   = "scroll_horizontally|scrolls_horizontally|scroll_sideways|scrolls_sideways"
	theViewport   = "the_viewport|the_screen|the_window|screen|viewport|the_viewport_width|the_screen_width|the_width_of_the_viewport|the_width_of_the_screen"
	wholePages    = "the_page|page|the_layout|the_content|the_page_content|everything"
)

var layoutStatements = slices.Concat(
	layoutRules("there? <be>? no "+overflowNouns+" on_the_page?", fits(true)),
	layoutRules("no "+overflowNouns+" <be> present|shown|visible|needed", fits(true)),
	layoutRules("no "+overflowNouns+" <aux>? appear|appears|occurs", fits(true)),
	layoutRules(wholePages+" <aux>? has|have|shows no "+overflowNouns, fits(true)),
	layoutRules(wholePages+" <aux>? has|have a|any? "+overflowNouns, fits(false)),
	layoutRules(wholePages+" <aux>? "+overflowVerbs+"|"+scrollVerbs, fits(false)),
	layoutRules(wholePages+" <aux>? fit|fits in|within|inside|on? "+theViewport, fits(true)),
	layoutRules("nothing overflows|overflows_horizontally|overflows_the_viewport|overflows_the_screen", fits(true)),
	layoutRules("<target> <aux>? fit|fits in|within|inside|on? "+theViewport, fits(true)),
	layoutRules("<target> <aux>? "+overflowVerbs, fits(false)),
	layoutRules("<target> <aux>? has|have no "+overflowNouns, fits(true)),
	layoutRules("<target> <aux>? has|have no hidden|cut-off|hidden_or_cut-off|hidden_or_cut_off fields", fieldsShown),
	layoutRules("no fields|field|form_fields|form_field <be> hidden_or_cut_off|cut_off_or_hidden|cut_off", fieldsShown),
	// Only with what it means spelt out is "usable" something that can be measured.
	[]rule{on("<target> <be> usable|responsive "+onDevice+"? <fitting>", fits(true))},
)

var onDevice = "on|at|in a|the? <size> viewport|screen|screens"

// layoutRules lets a statement go on to say where it holds, and what it means.
func layoutRules(pattern string, build func(captures) instructions) []rule {
	return []rule{on(pattern+" <fitting>?", build), on(pattern+" "+onDevice+"? <fitting>?", build)}
}

// fittings says, for each thing that an author may spell out, whether it is about fields.
var fittings = meanings(map[bool]string{
	false: "no " + strings.ReplaceAll(spaced(overflowNouns), "|", "|no ") + "|" + spaced(overflowNouns) + "|nothing overflows|no overflowing content",
	true: `no hidden fields|no hidden field|no hidden inputs|hidden fields|no fields hidden|no field hidden|no fields are hidden|no fields cut off|
		no field cut off|no cut-off fields|no clipped fields|no field hidden or cut off|no fields hidden or cut off|nothing cut off|
		nothing is cut off|all fields visible|all fields are visible|every field visible|all fields shown`,
})

// readFitting reads "(no overflow, no hidden fields)" and "with no field cut off".
func readFitting(s span) (fields, ok bool) {
	var words span
	for _, t := range s {
		if t.word = strings.Trim(t.word, "()"); t.word != "" || t.quoted {
			words = append(words, t)
		}
	}
	if text := s.phrase(); strings.Count(text, "(") != strings.Count(text, ")") {
		return false, false
	}
	words, _ = words.cutPrefix(setOf(":|with|, with|-|—"))
	words, without := words.cutPrefix(setOf("without|without any"))
	// "No overflow or hidden fields" needs its "no" only once.
	if len(words) == 0 || !without && !words[:1].has(setOf("no|nothing|all|every")) {
		return false, false
	}
	for more := true; more; words, more = words.cutPrefix(setOf(",|;|and|or|, and")) {
		rest, known := words.cutPrefix(phrasesOf(fittings))
		if !known {
			return false, false
		}
		fields, words = fields || fittings[words[:len(words)-len(rest)].phrase()], rest
	}
	return fields, len(words) == 0
}

// fits takes whether the pattern's words, with no "not", say that the thing fits.
func fits(says bool) func(captures) instructions {
	return func(c captures) instructions { return checkLayout(c, says, &corev1.LayoutCheck{}) }
}

func fieldsShown(c captures) instructions {
	return checkLayout(c, true, &corev1.LayoutCheck{Fields: true})
}

func checkLayout(c captures, says bool, want *corev1.LayoutCheck) instructions {
	if saidNo(c) && c.negated {
		return nil
	}
	c.negated = c.negated == says
	if target := c.target(0); !setOf(spaced(wholePages))[strings.ToLower(target.GetWords())] {
		want.Target = target
	}
	for _, v := range c.values {
		s := tokensOf(v)
		if fields, ok := readFitting(s); ok {
			if want.Fields = want.GetFields() || fields; c.negated {
				return nil
			}
			continue
		}
		s, _ = s.cutPrefix(determiners)
		s, _ = s.cutSuffix(setOf("size|width"))
		if known, ok := devices[s.phrase()]; ok {
			want.MinWidth, want.MaxWidth = known.least, known.most
		} else {
			want.MinWidth, want.MaxWidth = readSize(s).GetWidth(), readSize(s).GetWidth()
		}
	}
	return browserCheck(c, false, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Layout{Layout: want}})
}
