package generate

import (
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

// Account returns nil if it is given nothing.
func Account(sealer secret.Sealer, url, user, token string) (account *corev1.ServiceAccount, err error) {
	if url, user, token = strings.TrimSpace(url), strings.TrimSpace(user), strings.TrimSpace(token); url+token == "" {
		return nil, nil
	}
	if account = (&corev1.ServiceAccount{Url: url, User: user}); token != "" {
		account.Token, err = sealer.Seal("token", token)
	}
	return account, err
}

// FigmaCache is the folder of the evidence store that holds a workspace's designs.
func FigmaCache(workspace string) string { return workspace + "/figma" }
