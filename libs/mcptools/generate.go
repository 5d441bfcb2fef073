package mcptools

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
)

func generatorTools() []tool {
	const saved = " They are saved as test cases, unless dry_run is set, and what could not become a test is listed."
	fromTicket := func(name string, tracker ticketv1.Tracker, description string) tool {
		return typed(name, reaches, description+saved, func(c *call, req *mcpv1.FromTicket) (*mcpv1.Generated, error) {
			return c.propose(ticketSource(req.GetTicket(), tracker), req.GetInline())
		})
	}
	fromFiles := func(name string, kind gatewayv1.SourceKind, description string) tool {
		return typed(name, reaches, description+saved, func(c *call, req *mcpv1.FromFiles) (*mcpv1.Generated, error) {
			files, err := c.uploads(req.GetFiles())
			if err != nil {
				return nil, err
			} else if (req.GetUrl() == "") == (files == nil) {
				return nil, refuse(codes.InvalidArgument, "it takes one source", "give either url or files")
			}
			return c.propose(&gatewayv1.GenerateTestsRequest{Kind: kind, Text: req.GetUrl(), Files: files}, req.GetInline())
		})
	}
	generators := []tool{
		typed("generate_tests_from_task", reaches, "Write tests for a task in words or, with no task, explore the application at base_url and propose smoke and form tests."+saved, func(c *call, req *mcpv1.FromTask) (*mcpv1.Generated, error) {
			return c.propose(&gatewayv1.GenerateTestsRequest{Kind: gatewayv1.SourceKind_SOURCE_KIND_TASK, Text: req.GetTask()}, req.GetInline())
		}),
		fromTicket("generate_tests_from_jira_ticket", ticketv1.Tracker_TRACKER_JIRA, "Write a test for each acceptance criterion of a Jira ticket. A key or a link needs Jira to be set up; pasted text does not."),
		fromTicket("generate_tests_from_linear_issue", ticketv1.Tracker_TRACKER_LINEAR, "Write a test for each acceptance criterion of a Linear issue. An identifier or a link needs Linear to be set up."),
		fromFiles("generate_tests_from_figma", gatewayv1.SourceKind_SOURCE_KIND_FIGMA, "Write tests of the screens, forms and prototype links of a Figma design, from its url or its saved JSON."),
		fromFiles("generate_tests_from_swagger", gatewayv1.SourceKind_SOURCE_KIND_OPENAPI, "Write API tests from a Swagger or OpenAPI document: valid requests, and ones that must be refused. Among files, the document comes first. Run, they write and delete data."),
		fromFiles("generate_tests_from_video", gatewayv1.SourceKind_SOURCE_KIND_VIDEO, "Write a test from a screen recording in MP4, WebM or MOV. Look its steps over: they are read from the pixels.").without("url").needing("files"),
	}
	for i, t := range generators {
		t.effect = acts // With verify.
		generators[i] = t.hiding(resultBulk...).hiding("TestCase.file", "TestCase.base_url", "update_time", "revision")
	}
	return slices.Concat(generators, bugTools(), []tool{
		typed("export_tests", adds, "Write a test case or a suite as a Playwright or Selenium project that runs without qamesh. Run the tests once first, so that the code has good locators. Give directory to write it, or file to read a part.", export),
		typed("analyze_load_test", reads, "Read the results of k6, JMeter, Locust, Gatling, Artillery or vegeta: percentiles and errors by endpoint, where and when it degraded, and broken thresholds.", analyzeLoadTest),
	})
}

func ticketSource(ticket string, tracker ticketv1.Tracker) *gatewayv1.GenerateTestsRequest {
	req := &gatewayv1.GenerateTestsRequest{Kind: gatewayv1.SourceKind_SOURCE_KIND_TICKET, Tracker: tracker, Text: ticket}
	if strings.HasPrefix(strings.TrimSpace(ticket), "{") && json.Valid([]byte(ticket)) {
		req.Text, req.Files = "", []*gatewayv1.Upload{{Name: "ticket.json", Content: []byte(ticket)}}
	}
	return req
}

func (c *call) generate(req *gatewayv1.GenerateTestsRequest) (*gatewayv1.GenerateTestsResponse, error) {
	stream, err := c.api.StreamGeneration(c.ctx, &gatewayv1.StreamGenerationRequest{Request: req})
	for err == nil {
		var got *gatewayv1.StreamGenerationResponse
		if got, err = stream.Recv(); got.GetAnswer() != nil {
			_, _ = stream.Recv() // The call is recorded once it has ended.
			return got.GetAnswer(), nil
		} else if err == nil {
			c.progress(got.GetProgress())
		}
	}
	return nil, err
}

// keep stores what was generated in a file that is not there yet, and puts the stored test cases in the answer.
func (c *call) keep(got *gatewayv1.GenerateTestsResponse) error {
	wanted := got.GetPath()
	for n := 2; ; n++ {
		if taken, err := c.hasFile(got.GetPath()); err != nil {
			return err
		} else if !taken {
			break
		}
		got.Path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, path.Ext(wanted)), n, path.Ext(wanted))
	}
	_, err := c.api.PushFiles(c.ctx, &gatewayv1.PushFilesRequest{Files: []*gatewayv1.File{{Path: got.GetPath(), Kind: gatewayv1.FileKind_FILE_KIND_FLOWS, Content: []byte(got.GetContent())}}})
	if err == nil {
		got.TestCases, err = api.Everything(api.LargestPage, func(token string) ([]*gatewayv1.TestCase, string, error) {
			page, err := c.api.ListTestCases(c.ctx, &gatewayv1.ListTestCasesRequest{File: got.GetPath(), PageSize: api.LargestPage, PageToken: token})
			return page.GetTestCases(), page.GetNextPageToken(), err
		})
	}
	return err
}

func (c *call) propose(req *gatewayv1.GenerateTestsRequest, options *mcpv1.GenerationOptions) (*mcpv1.Generated, error) {
	req.BaseUrl, req.EnvironmentId, req.Path, req.Verify = options.GetInline().GetBaseUrl(), options.GetInline().GetEnvironmentId(), options.GetSaveAs(), options.GetVerify()
	if options != nil {
		req.Explore = options.Explore
	}
	got, err := c.generate(req)
	if err != nil {
		return nil, err
	}
	answer := &mcpv1.Generated{Count: uint32(len(got.GetTestCases())), Omissions: got.GetOmissions(), Facts: got.GetFacts(), Warnings: got.GetWarnings(), Next: "Nothing was saved."}
	if answer.GetCount() == 0 {
		answer.Next = "There is nothing to test here; omissions says why. Write the steps yourself with create_test_case."
	} else if !options.GetDryRun() {
		err = c.keep(got)
		answer.File, answer.Next = got.GetPath(), "Look them over, and run them with execute_test_case, or as a suite."
	}
	if answer.TestCases = got.GetTestCases(); err == nil && got.GetExecution() != nil {
		answer.Verification, err = runOf(c.see(got.GetExecution().GetId(), usualWait))
	}
	return answer, err
}
