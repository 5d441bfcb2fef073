package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
)

// LargestTransfer is how many bytes of files one call may carry.
const LargestTransfer = 64 << 20

// Files is the FileService.
type Files struct {
	gatewayv1.UnimplementedFileServiceServer
	DB *records.DB
}

func (s *Files) ListFiles(ctx context.Context, _ *gatewayv1.ListFilesRequest) (*gatewayv1.ListFilesResponse, error) {
	t, err := readTree(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	files, err := t.files()
	for _, f := range files {
		f.Content = nil
	}
	return &gatewayv1.ListFilesResponse{Files: slices.SortedFunc(maps.Values(files), func(a, b *gatewayv1.File) int { return cmp.Compare(a.GetPath(), b.GetPath()) })}, err
}

func (s *Files) PullFiles(ctx context.Context, req *gatewayv1.PullFilesRequest) (*gatewayv1.PullFilesResponse, error) {
	tx, answer, size := s.DB.Read(ctx), &gatewayv1.PullFilesResponse{}, 0
	t, err := readTree(tx)
	if err != nil {
		return nil, err
	}
	files, err := t.files()
	if err != nil {
		return nil, err
	}
	for _, path := range req.GetPaths() {
		f := files[t.stored(path)]
		if f.GetPath() != path || f == nil {
			return nil, status.Errorf(codes.NotFound, "there is no file %.500q", path)
		}
		if f.GetKind() == gatewayv1.FileKind_FILE_KIND_UPLOAD {
			if f.Content, err = NewLibrary(tx).Upload(path); err != nil {
				return nil, err
			}
		}
		if size += len(f.GetContent()) + len(path) + 200; size > LargestTransfer {
			break
		}
		answer.Files = append(answer.Files, f)
	}
	return answer, nil
}
