// Package video is the agent that reads screen recordings. It works from the pixels alone,
// marks each step that it is unsure of, and lists the changes that it cannot explain.
package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/toolchain"
	"github.com/qamesh/qamesh/services/video/internal/footage"
	"github.com/qamesh/qamesh/services/video/internal/screen"
	"github.com/qamesh/qamesh/services/video/internal/story"
)

const mostBytes = 1 << 30

type server struct {
	videov1.UnimplementedVideoServiceServer
	store   inputs.Store
	scratch string
	models  model.Set
}

// New returns the service. A recording that is not on this machine's disk is copied into the folder scratch while it is read.
func New(store inputs.Store, scratch string, models model.Set) service.Spec {
	return service.Spec{Desc: &videov1.VideoService_ServiceDesc, Handler: &server{store: store, scratch: scratch, models: models}}
}

func (s *server) Analyze(ctx context.Context, req *videov1.AnalyzeRequest) (*videov1.AnalyzeResponse, error) {
	name := req.GetFile().GetName()
	video, told, err := s.watch(ctx, req.GetFile())
	if unusable, is := errors.AsType[footage.Unusable](err); is {
		return nil, inputs.Refuse("%s %v", name, unusable)
	} else if err != nil {
		return nil, err
	}
	account := s.models.Open(req.GetGrant())
	notes := refine(ctx, account, told.Actions)
	analysis := write(name, video, told, notes)
	analysis.ModelUse = model.Add(nil, account.Use)
	return &videov1.AnalyzeResponse{Analysis: analysis}, ctx.Err()
}

func (s *server) watch(ctx context.Context, file *corev1.InputFile) (video *footage.Video, told story.Story, err error) {
	ffmpeg, err := need("ffmpeg", toolchain.FindFFmpeg)
	if err != nil {
		return nil, told, err
	}
	tesseract, err := need("tesseract", toolchain.FindTesseract)
	if err != nil {
		return nil, told, err
	}
	err = s.onDisk(ctx, file, func(path string) error {
		if video, err = footage.Open(ctx, ffmpeg, path); err != nil {
			return err
		}
		teller := story.NewTeller(screen.NewReader(ctx, tesseract))
		if err = video.Stills(ctx, teller.See); err == nil {
			told, err = teller.End()
		}
		return err
	})
	return video, told, err
}

func need(program string, find func() (string, error)) (string, error) {
	path, err := find()
	if missing, is := errors.AsType[*toolchain.Missing](err); is {
		return "", status.Errorf(codes.FailedPrecondition, "%s was not found, and a recording cannot be read without it\n  Try: %s", program, missing.Fix)
	}
	return path, err
}

// onDisk gives use a path, since an MP4's index may be at its end.
func (s *server) onDisk(ctx context.Context, input *corev1.InputFile, use func(path string) error) error {
	opened, err := inputs.Open(ctx, s.store, input)
	if err != nil {
		return err
	}
	defer opened.Close()
	file, local := opened.(*os.File)
	if local {
		info, err := file.Stat()
		local = err == nil && info.Mode().IsRegular()
	}
	if !local {
		if file, err = os.CreateTemp(s.scratch, "recording-"); err != nil {
			return fmt.Errorf("copy the recording: %w", err)
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if _, err := io.Copy(file, io.LimitReader(opened, mostBytes+1)); err != nil {
			return fmt.Errorf("copy the recording: %w", err)
		}
	}
	switch size, err := file.Seek(0, io.SeekEnd); {
	case err != nil:
		return fmt.Errorf("measure the recording: %w", err)
	case size == 0:
		return footage.Unusable("is empty")
	case size > mostBytes:
		return footage.Unusable("is over 1 GiB\n  Try: cut it into one recording for each flow")
	}
	return use(file.Name())
}
