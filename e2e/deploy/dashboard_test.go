package deploy

import (
	"image"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// metrics are what the services export, each with its labels.
var metrics = map[string]string{
	"qamesh_queue_depth":            "queue state",
	"qamesh_stage_seconds":          "service method le",
	"qamesh_stage_errors_total":     "service method code",
	"qamesh_verdicts_total":         "status",
	"qamesh_steps_total":            "status",
	"qamesh_heals_total":            "state",
	"qamesh_model_tokens_total":     "direction",
	"qamesh_takeovers_total":        "",
	"qamesh_slots":                  "state",
	"qamesh_browsers_started_total": "",
	"qamesh_dead_tasks_total":       "agent",
}

var (
	series   = regexp.MustCompile(`(\w+?)(?:_bucket|_count|_sum)?\{`)
	matcher  = regexp.MustCompile(`(\w+)[=!][~=]?"`)
	grouping = regexp.MustCompile(`by \(([^)]*)\)`)
	legend   = regexp.MustCompile(`\{\{(\w+)\}\}`)
)

func captures(pattern *regexp.Regexp, text string) (all []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.Split(match[1], ", ")...)
	}
	return all
}

// metricsIn also checks that the query names only labels that its metrics have, or that Prometheus adds.
func metricsIn(t *testing.T, query string) []string {
	names := captures(series, query)
	assert.NotEmpty(t, names, query)
	for _, name := range names {
		assert.Contains(t, metrics, name)
		assert.Subset(t, strings.Fields(metrics[name]+" job namespace pod"), append(captures(matcher, query), captures(grouping, query)...), query)
	}
	return names
}

func TestTheDashboardShowsEveryMetricAndNoOther(t *testing.T) {
	dashboard := read(t, root+"deploy/grafana/qamesh.json")
	require.True(t, gjson.Valid(dashboard))
	var shown []string
	places := map[int64]image.Rectangle{}
	for _, panel := range gjson.Get(dashboard, "panels").Array() {
		title, id := panel.Get("title").Str, panel.Get("id").Int()
		assert.Equal(t, "${datasource}", panel.Get("datasource.uid").Str, title)
		assert.NotEmpty(t, panel.Get("targets").Array(), title)
		for _, target := range panel.Get("targets").Array() {
			query := target.Get("expr").Str
			shown = append(shown, metricsIn(t, query)...)
			assert.Subset(t, captures(grouping, query), captures(legend, target.Get("legendFormat").Str), title)
		}

		at := func(key string) int { return int(panel.Get("gridPos." + key).Int()) }
		place := image.Rect(at("x"), at("y"), at("x")+at("w"), at("y")+at("h"))
		for other, taken := range places {
			assert.False(t, other == id || place.Overlaps(taken), "%s has the id or the place of panel %d", title, other)
		}
		places[id] = place
	}
	assert.Subset(t, shown, slices.Collect(maps.Keys(metrics)))
}
