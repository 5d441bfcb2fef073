package verification

import (
	"context"

	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func (s server) verifyBrowser(context.Context, *verificationv1.VerifyRequest) (*verificationv1.VerifyResponse, error) {
	return &verificationv1.VerifyResponse{Outcome: outcome.Error("This version of qamesh does not know that kind of check.")}, nil
}
