package browserhost

import (
	"context"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/totp"
)

func (s *server) MakeCode(ctx context.Context, req *browserhostv1.MakeCodeRequest) (*browserhostv1.MakeCodeResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.MakeCodeResponse, error) {
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.MakeCodeResponse, error) {
			written := ses.vault.reveal(req.GetSecret())
			key, err := totp.Parse(written)
			if err != nil {
				return &browserhostv1.MakeCodeResponse{Outcome: outcome.Error("No code was made, because the value is no TOTP secret: %v.", err)}, nil
			}
			mark := secret.Reference("totp_secret")
			ses.vault.add(ses.vault.marks, map[string]string{written: mark, key.Secret: mark})
			code, err := key.Next(ses.alive, s.cfg.Board, s.codes)
			ses.vault.add(ses.vault.marks, map[string]string{code: secret.Reference("one_time_code")})
			return &browserhostv1.MakeCodeResponse{Outcome: outcome.Pass(""), Code: code}, err
		})
	})
}

func (s *server) Conceal(_ context.Context, req *browserhostv1.ConcealRequest) (*browserhostv1.ConcealResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.ConcealResponse, error) {
		ses.vault.add(ses.vault.marks, map[string]string{ses.vault.reveal(req.GetValue()): secret.Reference(req.GetName())})
		return &browserhostv1.ConcealResponse{}, nil
	})
}
