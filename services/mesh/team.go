package mesh

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway"
)

// Gateway is what an operator chooses for that service.
type Gateway = gateway.Settings

// Local is as in Gateway.
type Local = gateway.Local

// Team is what a mesh needs to have a gateway. Its data directory must be a server's; in a cluster a replica's; or for a local one a run's.
type Team struct {
	Gateway
	// Door is the address at which the embedded NATS server listens; empty for none.
	Door string
	// EncryptionKeys and RotateKey are as in vault.Keys.
	EncryptionKeys string
	RotateKey      bool
	// SealingKey is the seed, in base64, of the key that flows' secrets are sealed for. Outside a cluster it may be empty.
	SealingKey string
	// Drain is how long work in hand may go on once the mesh is stopping.
	Drain time.Duration
	// RPC is used only in a cluster.
	RPC rpc.TCPConfig
	// Ops gets the probes and scrapes; may be nil.
	Ops net.Listener
}

// SealingSeed checks SealingKey, and returns nil if it is empty.
func (t *Team) SealingSeed() ([]byte, error) {
	seed, err := base64.StdEncoding.DecodeString(t.SealingKey)
	if t.SealingKey == "" {
		return nil, nil
	} else if err != nil || len(seed) != secret.KeySize {
		return nil, fmt.Errorf("QAMESH_SEALING_KEY is not %d bytes in base64\n  Try: openssl rand -base64 %[1]d", secret.KeySize)
	}
	return seed, nil
}

// openKeys gives the mesh the key that it had before, so that it can open the secrets of the flows in its queue.
func (m *Mesh) openKeys(ctx context.Context) error {
	team := m.cfg.Team
	seed, err := team.SealingSeed()
	if err == nil && m.runs(gatewayName) {
		seed, err = m.openVault(ctx, seed)
	}
	if err == nil && seed != nil {
		m.cfg.Key, err = secret.KeyFrom(seed)
	}
	return err
}

// openVault returns the seed that it keeps, unless one is given.
func (m *Mesh) openVault(ctx context.Context, seed []byte) (_ []byte, err error) {
	keys := vault.Keys{Given: m.cfg.Team.EncryptionKeys, Rotate: m.cfg.Team.RotateKey, File: m.data.Keys}
	// Local gateways may start together, and only one must make the key.
	err = m.data.InTurn(ctx, func() (err error) {
		m.vault, err = vault.Open(ctx, m.store.Records(), keys)
		return err
	})
	if err == nil && seed == nil {
		seed, err = m.vault.Own(ctx, "sealing", nil)
	}
	if m.servesOthers() {
		// What was under an older key has just been written anew.
		err = errors.Join(err, m.store.Compact(ctx))
	}
	return seed, err
}

// NATSURL is where the embedded NATS server listens; "" if it does not.
func (m *Mesh) NATSURL() string {
	if m.door == nil {
		return ""
	}
	return m.door.URL()
}
