// Package video is the agent that reads recordings.
package video

import (
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(inputs.Store, string, model.Set) service.Spec {
	return service.Spec{Desc: &videov1.VideoService_ServiceDesc, Handler: videov1.UnimplementedVideoServiceServer{}}
}
