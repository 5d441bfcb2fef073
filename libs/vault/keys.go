package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

const keySize = 32

type key struct {
	id, text string
	aead     cipher.AEAD
}

// Keys says where the encryption keys are. Each is 32 bytes in base64. The first encrypts, and the others only decrypt.
type Keys struct {
	// Given holds them between commas or spaces. If it is empty, they are in File, which is made if need be.
	Given, File string
	// Rotate puts a new key into File.
	Rotate bool
}

func (k Keys) load(inUse bool) ([]key, error) {
	stored, err := os.ReadFile(k.File)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	text := k.Given + " " + string(stored)
	switch {
	case k.Given == "" && k.File == "":
		return nil, errors.New("set QAMESH_ENCRYPTION_KEYS, the same for each gateway\n  Try: openssl rand -base64 32")
	case k.Given != "" && k.Rotate:
		return nil, errors.New("keys that are given are rotated by giving a new one before the old")
	case k.Given == "" && len(stored) == 0 && inUse:
		return nil, fmt.Errorf("the database has encrypted values, and %s is missing\n  Try: restore it, or set QAMESH_ENCRYPTION_KEYS", k.File)
	case k.Given == "" && (len(stored) == 0 || k.Rotate):
		// The old keys stay in the file until nothing needs them.
		text = base64.StdEncoding.EncodeToString(randomKey()) + "\n" + string(stored)
		if err := maybe.WriteFile(k.File, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	var keys []key
	for i, each := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		raw, err := base64.StdEncoding.DecodeString(each)
		if err != nil || len(raw) != keySize {
			return nil, fmt.Errorf("encryption key %d is not %d bytes in base64\n  Try: openssl rand -base64 %[2]d", i+1, keySize)
		}
		block, err := aes.NewCipher(raw)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(raw)
		keys = append(keys, key{hex.EncodeToString(sum[:8]), each, aead})
	}
	if keys == nil {
		return nil, errors.New("there is no encryption key")
	}
	return keys, nil
}

// retire leaves in the file no key but the one in use.
func (k Keys) retire(keys []key) error {
	if k.Given != "" {
		return os.RemoveAll(k.File)
	} else if len(keys) == 1 {
		return nil
	}
	return maybe.WriteFile(k.File, []byte(keys[0].text+"\n"), 0o600)
}

func randomKey() []byte {
	data := make([]byte, keySize)
	_, _ = rand.Read(data) // It never fails.
	return data
}
