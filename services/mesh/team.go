package mesh

import (
	"context"
	"crypto/tls"
	"errors"
	"path/filepath"
	"time"

	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway"
)

// Gateway is what an operator chooses for that service.
type Gateway = gateway.Settings

// Team is what a mesh needs to serve others. Its data directory must be a server's.
type Team struct {
	Gateway
	// NATS is the address at which the message bus listens; empty for none.
	NATS string
	// EncryptionKeys and RotateKey are as in vault.Keys.
	EncryptionKeys string
	RotateKey      bool
	// Drain is how long running flows may go on once the mesh is stopping.
	Drain time.Duration
}

// openVault gives the mesh the key that it had before, so that it can open the secrets of the flows in its queue.
func (m *Mesh) openVault(ctx context.Context) (err error) {
	team := m.cfg.Team
	keys := vault.Keys{Given: team.EncryptionKeys, File: filepath.Join(m.data.Kept, "encryption-keys"), Rotate: team.RotateKey}
	if m.vault, err = vault.Open(ctx, records.New(m.data.Store.Pools()), keys); err != nil {
		return err
	}
	seed, err := m.vault.Own(ctx, "sealing", nil)
	if err == nil {
		m.cfg.Key, err = secret.KeyFrom(seed)
	}
	if team.NATS != "" {
		m.door = &bus.Door{Address: team.NATS, TLS: (*tls.Config).Clone(team.TLS)}
	}
	// What was under an older key has just been written anew.
	return errors.Join(err, m.data.Store.Compact(ctx))
}

func (m *Mesh) startGateway(ctx context.Context) error {
	coordinator, err := m.network.Dial(coordinatorName)
	if err != nil {
		return err
	}
	host, err := m.network.Dial(hostName)
	if err != nil {
		return err
	}
	spec, err := gateway.New(ctx, gateway.Config{
		Settings: m.cfg.Team.Gateway, Store: m.data.Store, Vault: m.vault, Evidence: m.data.Evidence, Bus: m.bus, Door: m.door,
		Coordinator: coordinator, Host: host, Sealer: m.cfg.Key.Sealer, Log: m.log(gatewayName),
	})
	if err == nil {
		m.run(gatewayName, spec)
	}
	return err
}

// NATSURL is where the message bus listens; "" if it does not.
func (m *Mesh) NATSURL() string {
	if m.door == nil {
		return ""
	}
	return m.door.URL()
}

// Alive ends, with the cause, when a service fails.
func (m *Mesh) Alive() context.Context { return m.alive }
