// Package vault keeps a server's secrets in its database, under AES-256-GCM. Each is bound to its
// owner and its name, so that it cannot be read from another row.
package vault

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/qamesh/qamesh/libs/records"
)

// Vault is safe for concurrent use.
type Vault struct {
	db   *records.DB
	keys []key
}

type row struct {
	owner, name, keyID string
	sealed             []byte
}

func (r *row) columns() []any { return []any{&r.owner, &r.name, &r.keyID, &r.sealed} }

const selectRows = `SELECT owner, name, key_id, sealed FROM secrets WHERE `

// Open encrypts anew whatever is not under the first key, so the others are not needed again.
func Open(ctx context.Context, db *records.DB, from Keys) (*Vault, error) {
	inUse, err := records.Value[bool](db.Read(ctx), `SELECT EXISTS (SELECT 1 FROM secrets)`)
	if err != nil {
		return nil, err
	}
	v := &Vault{db: db}
	if v.keys, err = from.load(inUse); err != nil {
		return nil, err
	}
	for more := true; more && err == nil; {
		err = db.Write(ctx, func(tx records.Tx) error {
			old, err := records.Rows(tx, (*row).columns, selectRows+`key_id <> $1 LIMIT 20`, v.keys[0].id)
			more = len(old) > 0
			for _, each := range old {
				value, err := v.open(each)
				if err == nil {
					err = v.Put(tx, each.owner, each.name, value)
				}
				if err != nil {
					return err
				}
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return v, from.retire(v.keys)
}

func (v *Vault) open(r row) ([]byte, error) {
	at := slices.IndexFunc(v.keys, func(k key) bool { return k.id == r.keyID })
	if at < 0 {
		return nil, errors.New("the database has values that were encrypted with another key\n  Try: list that key after the new one in QAMESH_ENCRYPTION_KEYS")
	}
	value, err := v.keys[at].aead.Open(nil, nil, r.sealed, place(r.owner, r.name))
	if err != nil {
		return nil, fmt.Errorf("decrypt %s of %s: %w", r.name, r.owner, err)
	}
	return value, nil
}

func place(owner, name string) []byte { return fmt.Appendf(nil, "%q %q", owner, name) }

// Put replaces any value of that owner and name.
func (v *Vault) Put(tx records.Tx, owner, name string, value []byte) error {
	return tx.Exec(`INSERT INTO secrets (owner, name, key_id, sealed) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, name) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed`,
		owner, name, v.keys[0].id, v.keys[0].aead.Seal(nil, nil, value, place(owner, name)))
}

// Get returns an owner's values by name.
func (v *Vault) Get(tx records.Tx, owner string) (map[string]string, error) {
	rows, err := records.Rows(tx, (*row).columns, selectRows+`owner = $1`, owner)
	values := map[string]string{}
	for _, each := range rows {
		value, err := v.open(each)
		if err != nil {
			return nil, err
		}
		values[each.name] = string(value)
	}
	return values, err
}

// Drop deletes an owner's values.
func (v *Vault) Drop(tx records.Tx, owner string) error {
	return tx.Exec(`DELETE FROM secrets WHERE owner = $1`, owner)
}

// Own returns one of the server's own secrets, which create makes the first time. If that is nil, it is 32 random bytes.
func (v *Vault) Own(ctx context.Context, name string, create func() ([]byte, error)) (value []byte, err error) {
	const owner = "server"
	err = v.db.Write(ctx, func(tx records.Tx) error {
		var r row
		switch err := tx.Row(selectRows+`owner = $1 AND name = $2`, owner, name).Scan(r.columns()...); {
		case err == nil:
			value, err = v.open(r)
			return err
		case !errors.Is(err, sql.ErrNoRows):
			return err
		}
		if value = randomKey(); create != nil {
			if value, err = create(); err != nil {
				return err
			}
		}
		return v.Put(tx, owner, name, value)
	})
	return value, err
}
