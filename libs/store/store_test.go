package store

import (
	"path/filepath"
	"testing"
)

func TestSQLite(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) opener { return sqliteAt(t, filepath.Join(t.TempDir(), "a b?#%.db")) })
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) opener { return postgresAt(t, newDatabase(t)) })
}

// conform gives each case an empty database.
func conform(t *testing.T, database func(*testing.T) opener) {
	for name, test := range map[string]func(*world){
		"a repeated request runs once and only in its queue":   repeatsRunOnce,
		"of requests that race under one id one counts":        racingRequestsCountOnce,
		"a queue is counted":                                   queueIsCounted,
		"a cancellation reaches the present or the next owner": cancellationReachesOwners,
		"stamps never repeat":                                  stampsNeverRepeat,
		"claimers share no execution, slot or lock":            claimersShareNothing,
		"the roomiest host is chosen":                          roomiestIsChosen,
		"one execution goes ahead of another's thousand":       oneGoesAheadOfAThousand,
		"a claim out of turn needs no room":                    claimOutOfTurn,
		"a requeued execution keeps only its place":            requeueKeepsThePlace,
		"a lock holds across queues within a workspace":        lockHoldsInAWorkspace,
		"a batch keeps to its parallelism":                     batchKeepsToParallelism,
		"setup comes first and clean-up last":                  setupFirstCleanUpLast,
		"the flows that last failed are listed":                lastFailedAreListed,
		"a flow waits for its login, which must pass":          flowWaitsForLogin,
		"a lease has one holder until it lapses or ends":       leaseHasOneHolder,
		"executions pass on when their owner's lease lapses":   holdingsPassOn,
		"a superseded claim writes nothing":                    supersededWritesNothing,
		"a successor knows all that was written":               successorMissesNothing,
		"events are listed in order":                           eventsAreListed,
		"an unfinished attempt says whether it acted":          unfinishedSaysIfActed,
		"abandoned work is an error":                           abandonedIsAnError,
		"history keeps the latest runs and the last pass":      historyIsBounded,
		"a branch's memories are its own":                      branchesAreApart,
		"memories are paged in the order of their bytes":       memoriesArePaged,
		"changes to memories are whole and none is lost":       memoryChangesAreAtomic,
		"spending adds up":                                     spendingAddsUp,
		"only what has ended is forgotten":                     endedIsForgotten,
		"only what has ended loses its secrets":                endedLosesSecrets,
		"a password is scrubbed":                               passwordIsScrubbed,
		"any text is taken":                                    anyTextIsTaken,
		"records are written whole and in turn":                recordsAreWrittenInTurn,
		"a database from a newer version is refused":           newerIsRefused,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, database(t)))
		})
	}
}
