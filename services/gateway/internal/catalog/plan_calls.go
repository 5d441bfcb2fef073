package catalog

import (
	"context"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func (s *Plans) CreateSuite(ctx context.Context, req *gatewayv1.CreateSuiteRequest) (*gatewayv1.CreateSuiteResponse, error) {
	d, err := s.suites.Create(ctx, req.GetSuite(), req.GetRequestId())
	return &gatewayv1.CreateSuiteResponse{Suite: d}, err
}

func (s *Plans) GetSuite(ctx context.Context, req *gatewayv1.GetSuiteRequest) (*gatewayv1.GetSuiteResponse, error) {
	d, err := s.suites.Get(ctx, req)
	return &gatewayv1.GetSuiteResponse{Suite: d}, err
}

func (s *Plans) ListSuites(ctx context.Context, req *gatewayv1.ListSuitesRequest) (*gatewayv1.ListSuitesResponse, error) {
	all, next, err := s.suites.List(ctx, req)
	return &gatewayv1.ListSuitesResponse{Suites: all, NextPageToken: next}, err
}

func (s *Plans) UpdateSuite(ctx context.Context, req *gatewayv1.UpdateSuiteRequest) (*gatewayv1.UpdateSuiteResponse, error) {
	d, err := s.suites.Update(ctx, req.GetSuite(), req.GetUpdateMask())
	return &gatewayv1.UpdateSuiteResponse{Suite: d}, err
}

func (s *Plans) DeleteSuite(ctx context.Context, req *gatewayv1.DeleteSuiteRequest) (*gatewayv1.DeleteSuiteResponse, error) {
	return &gatewayv1.DeleteSuiteResponse{}, s.suites.Delete(ctx, req)
}

func (s *Plans) CreatePlan(ctx context.Context, req *gatewayv1.CreatePlanRequest) (*gatewayv1.CreatePlanResponse, error) {
	d, err := s.plans.Create(ctx, req.GetPlan(), req.GetRequestId())
	return &gatewayv1.CreatePlanResponse{Plan: d}, err
}

func (s *Plans) GetPlan(ctx context.Context, req *gatewayv1.GetPlanRequest) (*gatewayv1.GetPlanResponse, error) {
	d, err := s.plans.Get(ctx, req)
	return &gatewayv1.GetPlanResponse{Plan: d}, err
}

func (s *Plans) ListPlans(ctx context.Context, req *gatewayv1.ListPlansRequest) (*gatewayv1.ListPlansResponse, error) {
	all, next, err := s.plans.List(ctx, req)
	return &gatewayv1.ListPlansResponse{Plans: all, NextPageToken: next}, err
}

func (s *Plans) UpdatePlan(ctx context.Context, req *gatewayv1.UpdatePlanRequest) (*gatewayv1.UpdatePlanResponse, error) {
	d, err := s.plans.Update(ctx, req.GetPlan(), req.GetUpdateMask())
	return &gatewayv1.UpdatePlanResponse{Plan: d}, err
}

func (s *Plans) DeletePlan(ctx context.Context, req *gatewayv1.DeletePlanRequest) (*gatewayv1.DeletePlanResponse, error) {
	return &gatewayv1.DeletePlanResponse{}, s.plans.Delete(ctx, req)
}

func (s *Plans) CreateEnvironment(ctx context.Context, req *gatewayv1.CreateEnvironmentRequest) (*gatewayv1.CreateEnvironmentResponse, error) {
	d, err := s.environments.Create(ctx, req.GetEnvironment(), req.GetRequestId())
	return &gatewayv1.CreateEnvironmentResponse{Environment: d}, err
}

func (s *Plans) GetEnvironment(ctx context.Context, req *gatewayv1.GetEnvironmentRequest) (*gatewayv1.GetEnvironmentResponse, error) {
	d, err := s.environments.Get(ctx, req)
	return &gatewayv1.GetEnvironmentResponse{Environment: d}, err
}

func (s *Plans) ListEnvironments(ctx context.Context, req *gatewayv1.ListEnvironmentsRequest) (*gatewayv1.ListEnvironmentsResponse, error) {
	all, next, err := s.environments.List(ctx, req)
	return &gatewayv1.ListEnvironmentsResponse{Environments: all, NextPageToken: next}, err
}

func (s *Plans) UpdateEnvironment(ctx context.Context, req *gatewayv1.UpdateEnvironmentRequest) (*gatewayv1.UpdateEnvironmentResponse, error) {
	d, err := s.environments.Update(ctx, req.GetEnvironment(), req.GetUpdateMask())
	return &gatewayv1.UpdateEnvironmentResponse{Environment: d}, err
}

func (s *Plans) DeleteEnvironment(ctx context.Context, req *gatewayv1.DeleteEnvironmentRequest) (*gatewayv1.DeleteEnvironmentResponse, error) {
	return &gatewayv1.DeleteEnvironmentResponse{}, s.environments.Delete(ctx, req)
}

func (s *Plans) CreateSchedule(ctx context.Context, req *gatewayv1.CreateScheduleRequest) (*gatewayv1.CreateScheduleResponse, error) {
	d, err := s.schedules.Create(ctx, req.GetSchedule(), req.GetRequestId())
	return &gatewayv1.CreateScheduleResponse{Schedule: d}, err
}

func (s *Plans) GetSchedule(ctx context.Context, req *gatewayv1.GetScheduleRequest) (*gatewayv1.GetScheduleResponse, error) {
	d, err := s.schedules.Get(ctx, req)
	return &gatewayv1.GetScheduleResponse{Schedule: d}, err
}

func (s *Plans) ListSchedules(ctx context.Context, req *gatewayv1.ListSchedulesRequest) (*gatewayv1.ListSchedulesResponse, error) {
	all, next, err := s.schedules.List(ctx, req)
	return &gatewayv1.ListSchedulesResponse{Schedules: all, NextPageToken: next}, err
}

func (s *Plans) UpdateSchedule(ctx context.Context, req *gatewayv1.UpdateScheduleRequest) (*gatewayv1.UpdateScheduleResponse, error) {
	d, err := s.schedules.Update(ctx, req.GetSchedule(), req.GetUpdateMask())
	return &gatewayv1.UpdateScheduleResponse{Schedule: d}, err
}

func (s *Plans) DeleteSchedule(ctx context.Context, req *gatewayv1.DeleteScheduleRequest) (*gatewayv1.DeleteScheduleResponse, error) {
	return &gatewayv1.DeleteScheduleResponse{}, s.schedules.Delete(ctx, req)
}
