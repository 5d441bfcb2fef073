// Package performance is the agent that reads load tests.
package performance

import (
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(inputs.Store, model.Set) service.Spec {
	return service.Spec{Desc: &performancev1.PerformanceService_ServiceDesc, Handler: performancev1.UnimplementedPerformanceServiceServer{}}
}
