package generators

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flowfile"
	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

func (s *Service) GenerateTests(ctx context.Context, req *gatewayv1.GenerateTestsRequest) (*gatewayv1.GenerateTestsResponse, error) {
	return s.generate(ctx, req, func(string) {})
}

func (s *Service) StreamGeneration(req *gatewayv1.StreamGenerationRequest, stream grpc.ServerStreamingServer[gatewayv1.StreamGenerationResponse]) error {
	answer, err := s.generate(stream.Context(), req.GetRequest(), func(doing string) {
		_ = stream.Send(&gatewayv1.StreamGenerationResponse{Kind: &gatewayv1.StreamGenerationResponse_Progress{Progress: doing}}) // If the caller has gone, so has the context.
	})
	if err != nil {
		return err
	}
	return stream.Send(&gatewayv1.StreamGenerationResponse{Kind: &gatewayv1.StreamGenerationResponse_Answer{Answer: answer}})
}

func (s *Service) generate(ctx context.Context, req *gatewayv1.GenerateTestsRequest, progress func(string)) (*gatewayv1.GenerateTestsResponse, error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	where := &gatewayv1.CreateExecutionRequest{BaseUrl: req.GetBaseUrl(), EnvironmentId: req.GetEnvironmentId(), Variables: req.GetVariables()}
	job := &generate.Job{Pages: generate.DefaultPages, Models: s.Models, Agent: s.Agent, Progress: progress}
	job.Probe = func(ctx context.Context, probes []*gatewayv1.TestCase) ([]*testgenv1.Visit, error) {
		return s.Runs.Probe(ctx, where, probes)
	}
	if req.Explore != nil {
		job.Pages = int(req.GetExplore())
	}
	if err := s.aim(ctx, req, job); err != nil {
		return nil, err
	} else if req.GetPath() != "" && flowfile.CheckName(req.GetPath()) != nil {
		return nil, call.Invalid("path", "%v", flowfile.CheckName(req.GetPath()))
	} else if err := s.readSource(ctx, req, job); err != nil {
		return nil, err
	}
	result, err := job.Run(ctx)
	if err != nil {
		return nil, s.forAServer(err)
	}
	for i, fact := range result.GetFacts() {
		result.Facts[i] = strings.Replace(fact, "--secret or --var", "an environment or its variables", 1)
	}
	answer := &gatewayv1.GenerateTestsResponse{
		TestCases: generate.Cases(result, req.GetBaseUrl()), Omissions: result.GetOmissions(), Facts: result.GetFacts(), ModelUse: result.GetModelUse(),
	}
	if len(answer.GetTestCases()) == 0 {
		return answer, nil
	}
	answer.Path = cmp.Or(req.GetPath(), generate.FileName(result))
	content, err := flowfile.RenderPlain(answer.GetPath(), answer.GetTestCases())
	if err != nil {
		return nil, call.Invalid("path", "%v", err)
	}
	// What has been generated is not lost for want of the rest.
	if answer.Content = string(content); req.GetVerify() {
		if answer.Execution, err = s.Runs.Try(ctx, where, answer.GetTestCases()); err != nil {
			err = warn(answer, "verified", err)
		}
	}
	if err == nil && req.GetSave() {
		err = warn(answer, "saved", s.save(ctx, answer, req.GetOverwrite()))
	}
	return answer, err
}

// warn returns only a fault of the server's own.
func warn(answer *gatewayv1.GenerateTestsResponse, what string, err error) error {
	if refusal, is := status.FromError(err); is && err != nil {
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("The flows were not %s: %s", what, refusal.Message()))
		return nil
	}
	return err
}

// aim tells a job where the application is, and which variables its flows will have.
func (s *Service) aim(ctx context.Context, req *gatewayv1.GenerateTestsRequest, job *generate.Job) (err error) {
	var e *gatewayv1.Environment
	if req.GetEnvironmentId() != "" {
		e, err = catalog.Get[*gatewayv1.Environment](s.DB.Read(ctx), req.GetEnvironmentId())
	}
	job.BaseURL, job.Variables = cmp.Or(req.GetBaseUrl(), e.GetBaseUrl()), slices.Sorted(maps.Keys(req.GetVariables()))
	for _, parameter := range e.GetParameters() {
		job.Variables = append(job.Variables, parameter.GetName())
	}
	if fault := address.CheckBase(job.BaseURL); err == nil && fault != nil && (job.BaseURL != "" || req.GetVerify()) {
		err = call.Invalid("base_url", "%v", fault)
	}
	return err
}

func (s *Service) readSource(ctx context.Context, req *gatewayv1.GenerateTestsRequest, job *generate.Job) (err error) {
	kind, text, files := req.GetKind(), strings.TrimSpace(req.GetText()), inputsOf(req.GetFiles())
	switch {
	case kind == gatewayv1.SourceKind_SOURCE_KIND_TASK && files != nil:
		return call.Invalid("files", "a task is given as text")
	case kind == gatewayv1.SourceKind_SOURCE_KIND_VIDEO && files == nil:
		return call.Invalid("files", "a recording is given as a file")
	case kind != gatewayv1.SourceKind_SOURCE_KIND_TASK && (text == "") == (files == nil):
		return call.Invalid("text", "give either text or files")
	case kind != gatewayv1.SourceKind_SOURCE_KIND_OPENAPI && len(files) > 1:
		return call.Invalid("files", "give one")
	}
	switch kind {
	case gatewayv1.SourceKind_SOURCE_KIND_TICKET:
		source := &ticketv1.AnalyzeRequest{Tracker: req.GetTracker(), Source: &ticketv1.AnalyzeRequest_Text{Text: text}}
		if job.Source = source; files != nil {
			source.Source = &ticketv1.AnalyzeRequest_File{File: files[0]}
		}
		source.Accounts, err = s.trackers(ctx)
	case gatewayv1.SourceKind_SOURCE_KIND_FIGMA:
		source := &figmav1.AnalyzeRequest{Guard: s.guardOf(ctx), Cache: generate.FigmaCache(call.Who(ctx).In()), Refresh: req.GetRefresh(), Source: &figmav1.AnalyzeRequest_Url{Url: text}}
		if job.Source = source; files != nil {
			source.Source = &figmav1.AnalyzeRequest_File{File: files[0]}
		}
		source.Account, err = s.account(ctx, "figma")
	case gatewayv1.SourceKind_SOURCE_KIND_OPENAPI:
		source := &apispecv1.AnalyzeRequest{Guard: s.guardOf(ctx), AllowedHosts: req.GetAllowedHosts(), Source: &apispecv1.AnalyzeRequest_Url{Url: text}}
		if job.Source = source; files != nil {
			source.Source, source.Others = &apispecv1.AnalyzeRequest_File{File: files[0]}, files[1:]
		}
	case gatewayv1.SourceKind_SOURCE_KIND_VIDEO:
		job.Source = &videov1.AnalyzeRequest{File: files[0]}
	default:
		job.Task = text
	}
	return err
}

// save puts the stored test cases in place of the answer's.
func (s *Service) save(ctx context.Context, answer *gatewayv1.GenerateTestsResponse, overwrite bool) error {
	there, err := catalog.NewLibrary(s.DB.Read(ctx)).Contents(answer.GetPath())
	if err != nil {
		return err
	} else if len(there.Cases)+len(there.Groups) > 0 && !overwrite {
		return call.Invalid("path", "%s is there already; give another, or set overwrite", answer.GetPath())
	}
	file := &gatewayv1.File{Path: answer.GetPath(), Kind: gatewayv1.FileKind_FILE_KIND_FLOWS, Content: []byte(answer.GetContent())}
	if _, err := (&catalog.Files{DB: s.DB}).PushFiles(ctx, &gatewayv1.PushFilesRequest{Files: []*gatewayv1.File{file}, Force: overwrite}); err != nil {
		return err
	}
	there, err = catalog.NewLibrary(s.DB.Read(ctx)).Contents(answer.GetPath())
	answer.TestCases = there.Cases
	return err
}
