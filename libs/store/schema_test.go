package store

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/qamesh/qamesh/libs/records"
)

// Each describes a database, a line for each column, key, reference and index.
const (
	sqliteSchema = `WITH t AS (SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version')
		SELECT t.name || '.' || c.name || ' ' || replace(replace(lower(c.type), 'integer', 'bigint'), 'blob', 'bytea')
			|| iif(c."notnull" OR c.pk, ' not null', '') || COALESCE(' default ' || lower(c.dflt_value), '') FROM t, pragma_table_info(t.name) AS c
		UNION ALL SELECT t.name || '.' || f."from" || ' references ' || f."table" || iif(f.on_delete = 'CASCADE', ' cascade', '') FROM t, pragma_foreign_key_list(t.name) AS f
		UNION ALL SELECT t.name || ' unique (' || group_concat(c.name, ', ' ORDER BY c.pk) || ')' FROM t, pragma_table_info(t.name) AS c WHERE c.pk GROUP BY t.name
		UNION ALL SELECT t.name || iif(i."unique", ' unique', ' ' || i.name) || ' (' || (SELECT group_concat(name, ', ' ORDER BY seqno) FROM pragma_index_info(i.name)) || ')'
			|| iif(i.partial, ' partial', '') FROM t, pragma_index_list(t.name) AS i WHERE i.origin <> 'pk'`
	postgresSchema = `WITH t AS (SELECT oid, relname AS name FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname <> 'goose_db_version')
		SELECT name || '.' || column_name || ' ' || data_type || CASE is_nullable WHEN 'NO' THEN ' not null' ELSE '' END
			|| COALESCE(' default ' || replace(column_default, '::text', ''), '') FROM t JOIN information_schema.columns ON table_name = name AND table_schema = 'public'
		UNION ALL SELECT name || '.' || attname || ' references ' || confrelid::regclass || CASE confdeltype WHEN 'c' THEN ' cascade' ELSE '' END
			FROM t JOIN pg_constraint ON conrelid = t.oid AND contype = 'f' JOIN pg_attribute ON attrelid = t.oid AND attnum = conkey[1]
		UNION ALL SELECT name || CASE WHEN indisunique THEN ' unique' ELSE ' ' || indexrelid::regclass END
			|| ' (' || (SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = indexrelid) || ')'
			|| CASE WHEN indpred IS NULL THEN '' ELSE ' partial' END FROM t JOIN pg_index ON indrelid = t.oid`
)

func TestTheSchemasDifferOnlyWhereTheyAreMeantTo(t *testing.T) {
	t.Parallel()
	describe := func(open opener, query string) []string {
		return must(records.Values[string](newWorld(t, open).Records().Read(t.Context()), query))(t)
	}
	inSQLite, inPostgres := describe(sqliteAt(t, filepath.Join(t.TempDir(), "db")), sqliteSchema), describe(postgresAt(t, newDatabase(t)), postgresSchema)
	only := func(in, notIn []string) []string {
		return slices.DeleteFunc(slices.Clone(in), func(line string) bool { return slices.Contains(notIn, line) })
	}
	assert.ElementsMatch(t, []string{
		// PostgreSQL keeps a user's text out of B-trees, where it may not fit.
		"locks unique (execution_id, name)",
		"memories unique (workspace, device, flow, step, repeat, branch)",
		"runs runs_by_flow (workspace, flow, position)",
		"runs runs_by_site (workspace, site, passed, position)",
		// SQLite answers claims from indexes alone, since reading a row means passing its request.
		"executions executions_waiting (queue, workspace, position, batch, login_id, id) partial",
		"executions executions_running (queue, host, workspace, owner, id, epoch, cancelled) partial",
		"executions executions_limited (queue, batch, parallelism) partial",
		"executions executions_by_status (workspace, status)",
		// These are for LastFailed and ForgetLogins, which only a data folder needs.
		"executions executions_by_flow (workspace, file, name, position)",
		"executions executions_by_queue (queue)",
	}, only(inSQLite, inPostgres))
	assert.ElementsMatch(t, []string{
		"locks locks_by_execution (execution_id)",
		"memories memories_by_flow (flow)",
		"memories memories_by_scope (workspace, device, branch)",
		"runs runs_by_flow (flow)",
		"runs runs_by_site (workspace, passed, position)",
		"executions executions_waiting (queue, workspace, position) partial",
		"executions executions_running (queue, workspace) partial",
	}, only(inPostgres, inSQLite))
}
