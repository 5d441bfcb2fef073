package bus

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"
)

// listening starts a server on loopback, and returns its address.
func listening(t *testing.T, options *server.Options) string {
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, true, true
	options.JetStream, options.StoreDir, options.AuthTimeout, options.TLSTimeout = true, t.TempDir(), 60, 60
	s, err := server.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	require.True(t, s.ReadyForConnections(time.Minute))
	return s.ClientURL()
}

func TestAClientCertificateAdmits(t *testing.T) {
	t.Parallel()
	ca := authority(t)
	cert, key, err := ca.Issue("127.0.0.1")
	require.NoError(t, err)
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: ca.File, Verify: true})
	require.NoError(t, err)
	address := listening(t, &server.Options{TLSConfig: config})
	pingComesTo(t, External{URLs: address, CA: ca.File, Cert: cert, Key: key}, "<nil>")
	pingComesTo(t, External{URLs: address, CA: ca.File}, "certificate required")
}

func TestACredentialsFileAdmits(t *testing.T) {
	t.Parallel()
	pair := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		keys, err := nkeys.CreatePair(kind)
		require.NoError(t, err)
		public, err := keys.PublicKey()
		require.NoError(t, err)
		return keys, public
	}
	sign := func(claims jwt.Claims, by nkeys.KeyPair) string {
		token, err := claims.Encode(by)
		require.NoError(t, err)
		return token
	}
	credentials := func(by nkeys.KeyPair) string {
		user, id := pair(nkeys.PrefixByteUser)
		seed, err := user.Seed()
		require.NoError(t, err)
		text, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(id), by), seed)
		path := filepath.Join(t.TempDir(), "creds")
		require.NoError(t, errors.Join(err, os.WriteFile(path, text, 0o600)))
		return path
	}
	operator, operatorID := pair(nkeys.PrefixByteOperator)
	_, systemID := pair(nkeys.PrefixByteAccount)
	account, accountID := pair(nkeys.PrefixByteAccount)
	stranger, _ := pair(nkeys.PrefixByteAccount)
	ours, accounts := jwt.NewAccountClaims(accountID), &server.MemAccResolver{}
	ours.Limits.DiskStorage = jwt.NoLimit
	require.NoError(t, errors.Join(accounts.Store(accountID, sign(ours, operator)), accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator))))

	address := listening(t, &server.Options{TrustedKeys: []string{operatorID}, SystemAccount: systemID, AccountResolver: accounts})
	pingComesTo(t, External{URLs: address, Creds: credentials(account)}, "<nil>")
	pingComesTo(t, External{URLs: address, Creds: credentials(stranger)}, "(?i)authorization violation")
}
