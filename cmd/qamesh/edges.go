package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/services/mesh"
)

// edgeFlags name the servers that a cluster, or one server, uses in place of what is embedded.
type edgeFlags struct {
	mesh.Edges
	ops string
}

func (f *edgeFlags) declareEdges(flags *pflag.FlagSet) {
	flags.StringVar(&f.NATS.URLs, "nats-url", "", "use the NATS servers at `URL,...`")
	flags.StringVar(&f.NATS.Creds, "nats-creds", "", "sign in to NATS with the credentials in `FILE`")
	flags.StringVar(&f.NATS.CA, "nats-ca", "", "trust NATS if the authority in `FILE` vouches for it")
	flags.StringVar(&f.NATS.Cert, "nats-cert", "", "show NATS the certificate in `FILE`")
	flags.StringVar(&f.NATS.Key, "nats-key", "", "the `FILE` with that certificate's key")
	flags.StringVar(&f.Redis, "redis-url", "", "keep leases, rate limits and models' answers in the Redis at `URL`")
	flags.StringVar(&f.Database, "database-url", "", "keep records in the PostgreSQL database at `URL`")
}

// fromVariables fills the flags that were not given. qamesh.yaml is a project's, so it is not read.
func fromVariables(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			err = errors.Join(err, project{}.fill(flag, flag))
		}
	})
	return err
}

// tidy takes off the line ends that secrets in files come with, and leaves no copy for the browsers to inherit.
func (f *edgeFlags) tidy() {
	for variable, value := range map[string]*string{"QAMESH_NATS_URL": &f.NATS.URLs, "QAMESH_REDIS_URL": &f.Redis, "QAMESH_DATABASE_URL": &f.Database} {
		*value = strings.TrimSpace(*value)
		os.Unsetenv(variable)
	}
}

// checkServices says all at once what the named services lack.
func (f *serveFlags) checkServices(names []string) error {
	for _, name := range names {
		if !slices.Contains(mesh.Names(), name) {
			return fmt.Errorf("there is no service %.40q\n  Try: one of %s", name, strings.Join(mesh.Names(), ", "))
		}
	}
	if _, err := f.team.SealingSeed(); err != nil {
		return err
	} else if f.team.Door != "" && f.NATS.URLs != "" {
		return errors.New("--nats-listen is for the embedded NATS server\n  Try: leave it out, and give other systems their own users on yours")
	} else if len(names) == 0 && !f.IsCluster() {
		return nil
	} else if f.team.MailListener != "" {
		return errors.New("--smtp-listen does not work in a cluster, where mail could reach the wrong browser host\n  Try: Mailpit, or an IMAP inbox")
	}
	need := mesh.Needs(names)
	var lacking []string
	for setting, lacks := range map[string]bool{
		"--nats-url": f.NATS.URLs == "", "--redis-url": f.Redis == "", "--database-url": need.Database && f.Database == "", "--s3-url": need.Evidence && f.S3.URL == "",
		"QAMESH_SEALING_KEY": need.SealingKey && f.team.SealingKey == "", "QAMESH_ENCRYPTION_KEYS": need.API && f.team.EncryptionKeys == "",
	} {
		if lacks {
			lacking = append(lacking, setting)
		}
	}
	if slices.Sort(lacking); lacking != nil {
		return fmt.Errorf("as a part of a cluster, this needs %s\n  Try: docs/cluster.md, or plain \"qamesh serve\" for everything in one process", strings.Join(lacking, ", "))
	}
	return nil
}
