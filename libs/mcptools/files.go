package mcptools

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
)

// Tools that take files, or make them.

const largestUpload = 64 << 20

var errNoFiles = refuse(codes.InvalidArgument, "a server reads and writes no files of yours", "send the content itself, or connect through \"qamesh mcp --server URL\"")

func (c *call) uploads(sources []*mcpv1.Source) (files []*gatewayv1.Upload, err error) {
	room := int64(largestUpload)
	for i, source := range sources {
		file := &gatewayv1.Upload{Name: cmp.Or(source.GetName(), fmt.Sprint("file-", i+1)), Content: append(source.GetBase64(), source.GetText()...)}
		switch given := source.GetPath(); {
		case (given == "") == (len(file.GetContent()) == 0) || source.GetText() != "" && len(source.GetBase64()) > 0:
			return nil, refuse(codes.InvalidArgument, "file %d is not given in one way", "give one of text, base64 and path", i+1)
		case given == "":
		case !c.Files:
			return nil, errNoFiles
		default:
			// The others are named from the first one's folder, as it refers to them.
			name, err := filepath.Rel(filepath.Dir(cmp.Or(sources[0].GetPath(), given)), given)
			if err != nil || !filepath.IsLocal(name) {
				name = filepath.Base(given)
			}
			file.Name = cmp.Or(source.GetName(), filepath.ToSlash(name))
			if file.Content, err = readAtMost(given, room); err != nil {
				return nil, err
			}
		}
		room, files = room-int64(len(file.GetContent())), append(files, file)
	}
	return files, nil
}

func readAtMost(name string, room int64) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, refuse(codes.InvalidArgument, "%v", "give an absolute path", err)
	case !info.Mode().IsRegular():
		return nil, refuse(codes.InvalidArgument, "%s is not a file", "name each file", name)
	case info.Size() > room:
		return nil, refuse(codes.InvalidArgument, "the files come to more than %d MiB", "use the command line, which takes larger ones", largestUpload>>20)
	}
	return os.ReadFile(name)
}

func analyzeLoadTest(c *call, req *mcpv1.LoadTestRequest) (*performancev1.Report, error) {
	files, err := c.uploads(req.GetFiles())
	baseline, unread := c.uploads(req.GetBaseline())
	if err = cmp.Or(err, unread); err != nil {
		return nil, err
	}
	got, err := c.api.AnalyzeLoadTest(c.ctx, &gatewayv1.AnalyzeLoadTestRequest{Files: files, Baseline: baseline, Thresholds: req.GetThresholds()})
	return got.GetReport(), err
}

func export(c *call, req *mcpv1.ExportRequest) (*mcpv1.Exported, error) {
	if req.GetDirectory() != "" && !c.Files {
		return nil, refuse(codes.InvalidArgument, "a server writes no files of yours", "leave out directory, and read each of the paths with file")
	}
	got, err := c.api.ExportTests(c.ctx, &gatewayv1.ExportTestsRequest{
		Framework: req.GetFramework(), TestCaseId: req.GetTestCaseId(), SuiteId: req.GetSuiteId(), BaseUrl: req.GetInline().GetBaseUrl(), EnvironmentId: req.GetInline().GetEnvironmentId(),
	})
	if err != nil {
		return nil, err
	}
	answer := &mcpv1.Exported{Inline: got.GetProject()}
	for _, file := range got.GetProject().GetFiles() {
		if answer.Paths = append(answer.Paths, file.GetPath()); file.GetPath() == req.GetFile() {
			return &mcpv1.Exported{Paths: []string{file.GetPath()}, File: partOf(string(file.GetContent()), req.GetOffset())}, nil
		}
	}
	if req.GetFile() != "" {
		return nil, refuse(codes.InvalidArgument, "the project has no file %q", "give one of: %s", req.GetFile(), strings.Join(answer.GetPaths(), ", "))
	} else if req.GetDirectory() != "" {
		err = writeProject(req.GetDirectory(), got.GetProject().GetFiles())
	}
	return answer, err
}

func writeProject(directory string, files []*corev1.OutputFile) error {
	if there, _ := os.ReadDir(directory); len(there) > 0 { // Any other trouble shows below.
		return refuse(codes.FailedPrecondition, "%s is not empty", "give a new folder", directory)
	} else if err := os.MkdirAll(directory, 0o755); err != nil {
		return refuse(codes.InvalidArgument, "%v", "give a folder that can be written", err)
	}
	root, err := os.OpenRoot(directory)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		err = cmp.Or(err, root.MkdirAll(path.Dir(file.GetPath()), 0o755), root.WriteFile(file.GetPath(), file.GetContent(), 0o644))
	}
	return err
}
