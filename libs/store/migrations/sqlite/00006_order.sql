-- +goose Up
-- The flow's file, as its request names it; '' for none.
ALTER TABLE executions ADD COLUMN file TEXT NOT NULL DEFAULT '';
CREATE INDEX executions_by_flow ON executions (workspace, file, name, position);

-- An execution starts only once the earlier ones that it waits for have ended.
CREATE TABLE waits (
    execution_id TEXT    NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    for_id       TEXT    NOT NULL,
    cleans_up    BOOLEAN NOT NULL,
    PRIMARY KEY (execution_id, cleans_up, for_id)
);

-- An execution holds its locks while it is running.
CREATE TABLE locks (
    execution_id TEXT NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    name         TEXT NOT NULL,
    PRIMARY KEY (execution_id, name)
);
CREATE INDEX executions_by_status ON executions (workspace, status);

-- +goose Down
DROP INDEX executions_by_status;
DROP TABLE locks;
DROP TABLE waits;
DROP INDEX executions_by_flow;
ALTER TABLE executions DROP COLUMN file;
