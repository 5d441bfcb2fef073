// Package performance is the agent that reads load tests. It reports only what the files give: a figure that they
// lack is unknown, and a threshold on it never passes.
package performance

import (
	"context"
	"strings"

	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/performance/internal/formats"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const mostFiles, mostRuns, mostThresholds = 200, 25, 100

type server struct {
	performancev1.UnimplementedPerformanceServiceServer
	files  inputs.Store
	models model.Set
}

// New returns the service.
func New(files inputs.Store, models model.Set) service.Spec {
	return service.Spec{Desc: &performancev1.PerformanceService_ServiceDesc, Handler: server{files: files, models: models}}
}

func (s server) Analyze(ctx context.Context, req *performancev1.AnalyzeRequest) (*performancev1.AnalyzeResponse, error) {
	by, err := criteriaOf(req)
	if err != nil {
		return nil, err
	}
	runs, err := s.readRuns(ctx, req.GetFiles())
	if err != nil {
		return nil, err
	}
	if len(req.GetBaseline()) > 0 {
		earlier, err := s.readRuns(ctx, req.GetBaseline())
		if err != nil {
			return nil, err
		} else if by.baseline = earlier[0]; len(earlier) > 1 {
			return nil, inputs.Refuse("the baseline must be one run, but %s and %s are of two", earlier[0].Sources[0].GetName(), earlier[1].Sources[0].GetName())
		}
	}
	report, account := &performancev1.Report{}, s.models.Open(req.GetGrant())
	for _, run := range runs {
		result := assess(run, by)
		if !account.Empty() {
			if result.Narrative, err = narrate(ctx, account, result); err != nil {
				result.Notes = append(result.Notes, "The model gave no narrative: "+err.Error())
			}
		}
		report.Runs, report.Verdict = append(report.Runs, result), max(report.GetVerdict(), result.GetVerdict())
	}
	var page strings.Builder
	if req.GetHtml() {
		if err := loadreport.WriteHTML(&page, report); err != nil {
			return nil, err
		}
	}
	return &performancev1.AnalyzeResponse{Report: report, Html: page.String(), ModelUse: account.Use}, nil
}

// criteria are what a request wants each run judged by.
type criteria struct {
	thresholds []threshold
	baseline   *measure.Run
	// tolerance is a share.
	tolerance float64
}

func criteriaOf(req *performancev1.AnalyzeRequest) (by criteria, err error) {
	if by.tolerance = loadreport.DefaultTolerance / 100.0; req.TolerancePercent != nil {
		by.tolerance = req.GetTolerancePercent() / 100
	}
	switch {
	case len(req.GetFiles()) == 0:
		return by, inputs.Refuse("no file of a load test was given")
	case len(req.GetFiles())+len(req.GetBaseline()) > mostFiles:
		return by, inputs.Refuse("more than %d files were given", mostFiles)
	case len(req.GetThresholds()) > mostThresholds:
		return by, inputs.Refuse("more than %d thresholds were given", mostThresholds)
	case !(by.tolerance >= 0 && by.tolerance <= loadreport.MaxTolerance/100):
		return by, inputs.Refuse("the tolerance must be from 0 to %d percent", loadreport.MaxTolerance)
	}
	for _, text := range req.GetThresholds() {
		t, err := parseThreshold(text)
		if err != nil {
			return by, inputs.Refuse("the threshold %.100q %v\n  Try: 'p95<500ms', 'error_rate<1%%', 'rps>=100' or 'checkout:p99<2s'", text, err)
		}
		by.thresholds = append(by.thresholds, t)
	}
	return by, nil
}

// readRuns returns at least one run.
func (s server) readRuns(ctx context.Context, files []*corev1.InputFile) ([]*measure.Run, error) {
	var sorted sorter
	for _, file := range files {
		opened, err := inputs.Open(ctx, s.files, file)
		if err != nil {
			return nil, err
		}
		run, err := formats.Read(ctx, file.GetName(), opened)
		if opened.Close(); ctx.Err() != nil {
			return nil, status.FromContextError(ctx.Err()).Err()
		} else if err != nil {
			return nil, inputs.Refuse("%s: %v", file.GetName(), err)
		}
		if sorted.add(run); len(sorted) > mostRuns {
			return nil, inputs.Refuse("the files are of more than %d runs\n  Try: give fewer at a time", mostRuns)
		}
	}
	var runs []*measure.Run
	for _, each := range sorted {
		if run := each.run; run.Total.Figures[measure.Requests]+run.Total.Figures[measure.Failed]+run.Total.Figures[measure.Max] == 0 && len(run.Thresholds)+len(run.Metrics) == 0 {
			return nil, inputs.Refuse("%s: this %s holds no requests", run.Sources[0].GetName(), run.Sources[0].GetFormat())
		}
		runs = append(runs, each.run)
	}
	return runs, nil
}
