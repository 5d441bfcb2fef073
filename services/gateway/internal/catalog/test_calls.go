package catalog

import (
	"context"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func (s *Tests) CreateTestCase(ctx context.Context, req *gatewayv1.CreateTestCaseRequest) (*gatewayv1.CreateTestCaseResponse, error) {
	d, err := s.cases.Create(ctx, req.GetTestCase(), req.GetRequestId())
	return &gatewayv1.CreateTestCaseResponse{TestCase: d}, err
}

func (s *Tests) GetTestCase(ctx context.Context, req *gatewayv1.GetTestCaseRequest) (*gatewayv1.GetTestCaseResponse, error) {
	d, err := s.cases.Get(ctx, req)
	return &gatewayv1.GetTestCaseResponse{TestCase: d}, err
}

func (s *Tests) UpdateTestCase(ctx context.Context, req *gatewayv1.UpdateTestCaseRequest) (*gatewayv1.UpdateTestCaseResponse, error) {
	d, err := s.cases.Update(ctx, req.GetTestCase(), req.GetUpdateMask())
	return &gatewayv1.UpdateTestCaseResponse{TestCase: d}, err
}

func (s *Tests) DeleteTestCase(ctx context.Context, req *gatewayv1.DeleteTestCaseRequest) (*gatewayv1.DeleteTestCaseResponse, error) {
	return &gatewayv1.DeleteTestCaseResponse{}, s.cases.Delete(ctx, req)
}

func (s *Tests) CreateStepGroup(ctx context.Context, req *gatewayv1.CreateStepGroupRequest) (*gatewayv1.CreateStepGroupResponse, error) {
	d, err := s.groups.Create(ctx, req.GetStepGroup(), req.GetRequestId())
	return &gatewayv1.CreateStepGroupResponse{StepGroup: d}, err
}

func (s *Tests) GetStepGroup(ctx context.Context, req *gatewayv1.GetStepGroupRequest) (*gatewayv1.GetStepGroupResponse, error) {
	d, err := s.groups.Get(ctx, req)
	return &gatewayv1.GetStepGroupResponse{StepGroup: d}, err
}

func (s *Tests) ListStepGroups(ctx context.Context, req *gatewayv1.ListStepGroupsRequest) (*gatewayv1.ListStepGroupsResponse, error) {
	all, next, err := s.groups.List(ctx, req)
	return &gatewayv1.ListStepGroupsResponse{StepGroups: all, NextPageToken: next}, err
}

func (s *Tests) UpdateStepGroup(ctx context.Context, req *gatewayv1.UpdateStepGroupRequest) (*gatewayv1.UpdateStepGroupResponse, error) {
	d, err := s.groups.Update(ctx, req.GetStepGroup(), req.GetUpdateMask())
	return &gatewayv1.UpdateStepGroupResponse{StepGroup: d}, err
}

func (s *Tests) DeleteStepGroup(ctx context.Context, req *gatewayv1.DeleteStepGroupRequest) (*gatewayv1.DeleteStepGroupResponse, error) {
	return &gatewayv1.DeleteStepGroupResponse{}, s.groups.Delete(ctx, req)
}

func (s *Tests) CreateDataProfile(ctx context.Context, req *gatewayv1.CreateDataProfileRequest) (*gatewayv1.CreateDataProfileResponse, error) {
	d, err := s.profiles.Create(ctx, req.GetDataProfile(), req.GetRequestId())
	return &gatewayv1.CreateDataProfileResponse{DataProfile: d}, err
}

func (s *Tests) GetDataProfile(ctx context.Context, req *gatewayv1.GetDataProfileRequest) (*gatewayv1.GetDataProfileResponse, error) {
	d, err := s.profiles.Get(ctx, req)
	return &gatewayv1.GetDataProfileResponse{DataProfile: d}, err
}

func (s *Tests) ListDataProfiles(ctx context.Context, req *gatewayv1.ListDataProfilesRequest) (*gatewayv1.ListDataProfilesResponse, error) {
	all, next, err := s.profiles.List(ctx, req)
	return &gatewayv1.ListDataProfilesResponse{DataProfiles: all, NextPageToken: next}, err
}

func (s *Tests) UpdateDataProfile(ctx context.Context, req *gatewayv1.UpdateDataProfileRequest) (*gatewayv1.UpdateDataProfileResponse, error) {
	d, err := s.profiles.Update(ctx, req.GetDataProfile(), req.GetUpdateMask())
	return &gatewayv1.UpdateDataProfileResponse{DataProfile: d}, err
}

func (s *Tests) DeleteDataProfile(ctx context.Context, req *gatewayv1.DeleteDataProfileRequest) (*gatewayv1.DeleteDataProfileResponse, error) {
	return &gatewayv1.DeleteDataProfileResponse{}, s.profiles.Delete(ctx, req)
}
