package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

func sample(tx records.Tx, r *record, result *gatewayv1.Result, attempts []*corev1.Attempt) error {
	var s sum
	for _, each := range attempts {
		use := each.GetModelUse()
		s.add(sum{calls: use.GetCalls(), tokensIn: use.GetInputTokens(), tokensOut: use.GetOutputTokens()})
	}
	return tx.Exec(`INSERT INTO samples (result_id, workspace, ended_at, branch, plan_id, test_case_id, name, passed, flaky, heals, duration_ms, cause, cause_title, model_calls, input_tokens, output_tokens)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
		result.GetId(), r.workspace, result.GetEndTime().AsTime().UnixMilli(), r.GetBranch(), r.GetPlanId(), result.GetTestCaseId(), result.GetName(), result.GetStatus() == passed,
		result.GetFlaky(), result.GetHeals(), result.GetDuration().AsDuration().Milliseconds(), result.GetRootCause().GetGroup(), result.GetRootCause().GetTitle(), s.calls, s.tokensIn, s.tokensOut)
}

// Insights is the InsightService.
type Insights struct {
	gatewayv1.UnimplementedInsightServiceServer
	DB *records.DB
	// Mesh asks the server's edges.
	Mesh func(context.Context) *clusterv1.Status
}

func (s *Insights) GetMeshStatus(ctx context.Context, _ *gatewayv1.GetMeshStatusRequest) (*gatewayv1.GetMeshStatusResponse, error) {
	mesh := proto.CloneOf(s.Mesh(ctx))
	if !call.Who(ctx).ServerAdmin {
		for _, replica := range mesh.GetReplicas() {
			replica.Id, replica.Address = "", ""
		}
		// Dead tasks are of every workspace, and what is missing may name a server.
		if mesh.DeadTasks = nil; len(mesh.GetMissing()) > 0 {
			mesh.Missing = []string{"A part of the server is missing. Its administrator can see which."}
		}
	}
	return &gatewayv1.GetMeshStatusResponse{Status: mesh}, nil
}

const (
	mostInsights = 20
	sums         = `COUNT(*), COUNT(*) FILTER (WHERE passed), COUNT(*) FILTER (WHERE flaky), SUM(heals), SUM(duration_ms), SUM(model_calls), SUM(input_tokens), SUM(output_tokens)`
	chosen       = ` FROM samples WHERE workspace = $1 AND ended_at > $2 AND $3 IN ('', branch) AND $4 IN ('', plan_id) `
	// ofTest tells apart flows that are not stored by their names.
	ofTest = `CASE WHEN test_case_id = '' THEN name ELSE test_case_id END`
)

type sum struct {
	day                        int64
	id, name                   string
	runs, passed, flaky, heals uint32
	milliseconds               int64
	calls                      uint32
	tokensIn, tokensOut        uint64
}

func (s *sum) add(o sum) {
	s.runs, s.passed, s.flaky, s.heals, s.milliseconds = s.runs+o.runs, s.passed+o.passed, s.flaky+o.flaky, s.heals+o.heals, s.milliseconds+o.milliseconds
	s.calls, s.tokensIn, s.tokensOut = s.calls+o.calls, s.tokensIn+o.tokensIn, s.tokensOut+o.tokensOut
}

func (s *sum) columns(first ...any) []any {
	return append(first, &s.runs, &s.passed, &s.flaky, &s.heals, &s.milliseconds, &s.calls, &s.tokensIn, &s.tokensOut)
}

func (s sum) tally() *gatewayv1.Tally {
	runs := max(1, s.runs)
	return &gatewayv1.Tally{
		Runs: s.runs, Passed: s.passed, PassRate: float64(s.passed) / float64(runs), Flaky: s.flaky, Heals: s.heals,
		MeanDuration: durationpb.New(time.Duration(s.milliseconds/int64(runs)) * time.Millisecond),
		ModelUse:     &corev1.ModelUse{Calls: s.calls, InputTokens: s.tokensIn, OutputTokens: s.tokensOut},
	}
}

func (s *Insights) GetInsights(ctx context.Context, req *gatewayv1.GetInsightsRequest) (*gatewayv1.GetInsightsResponse, error) {
	tx, answer := s.DB.Read(ctx), &gatewayv1.GetInsightsResponse{}
	args := []any{call.Who(ctx).In(), time.Now().AddDate(0, 0, -int(cmp.Or(req.GetDays(), 14))).UnixMilli(), req.GetBranch(), req.GetPlanId()}
	days, err := records.Rows(tx, func(s *sum) []any { return s.columns(&s.day) }, `SELECT ended_at / 86400000 AS day, `+sums+chosen+`GROUP BY day ORDER BY day`, args...)
	if err != nil {
		return nil, err
	}
	var total sum
	for _, day := range days {
		answer.Days = append(answer.Days, &gatewayv1.Day{Date: time.Unix(day.day*86400, 0).UTC().Format(time.DateOnly), Tally: day.tally()})
		total.add(day)
	}
	tests, err := records.Rows(tx, func(s *sum) []any { return s.columns(&s.id, &s.name) }, `SELECT MAX(test_case_id), MIN(name), `+sums+chosen+`GROUP BY `+ofTest, args...)
	if err != nil {
		return nil, err
	}
	answer.Total = total.tally()
	answer.Flaky = most(tx, tests, func(s sum) float64 { return float64(s.flaky) / float64(s.runs) })
	answer.Slowest = most(tx, tests, func(s sum) float64 { return float64(s.milliseconds) / float64(s.runs) })
	answer.MostHealed = most(tx, tests, func(s sum) float64 { return float64(s.heals) })
	// An id starts with its time.
	answer.SharedCauses, err = records.Rows(tx, func(into **gatewayv1.SharedCause) []any {
		c := records.Fill(into)
		return []any{&c.Group, &c.Title, &c.Runs, &c.Tests, &c.LatestResultId}
	}, `SELECT cause, MAX(cause_title), COUNT(*), COUNT(DISTINCT `+ofTest+`), MAX(result_id)`+chosen+`AND cause <> '' AND NOT passed
		GROUP BY cause HAVING COUNT(DISTINCT `+ofTest+`) > 1 ORDER BY 4 DESC, 3 DESC, 1 LIMIT $5`, append(args, mostInsights)...)
	return answer, err
}

// most returns the tests that have the most of something, each under its name of today.
func most(tx records.Tx, tests []sum, measure func(sum) float64) (top []*gatewayv1.TestInsight) {
	slices.SortFunc(tests, func(a, b sum) int { return cmp.Or(cmp.Compare(measure(b), measure(a)), cmp.Compare(a.name, b.name)) })
	for _, test := range tests[:min(len(tests), mostInsights)] {
		if measure(test) > 0 {
			c, _ := catalog.Get[*gatewayv1.TestCase](tx, test.id) // It may have been deleted, or never stored.
			top = append(top, &gatewayv1.TestInsight{TestCaseId: test.id, Name: cmp.Or(c.GetName(), test.name), Tally: test.tally()})
		}
	}
	return top
}
