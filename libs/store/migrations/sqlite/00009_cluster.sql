-- +goose Up
-- Of a running execution: the coordinator that has it, and the address of the browser host whose slot it takes.
ALTER TABLE executions ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE executions ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE executions ADD COLUMN takeovers INTEGER NOT NULL DEFAULT 0;
ALTER TABLE executions ADD COLUMN cancelled BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX executions_waiting ON executions (queue, workspace, position, batch, login_id, id) WHERE status = 'STATUS_QUEUED';
CREATE INDEX executions_running ON executions (queue, host, workspace, owner, id, epoch, cancelled) WHERE status = 'STATUS_RUNNING';
CREATE INDEX executions_limited ON executions (queue, batch, parallelism) WHERE status = 'STATUS_RUNNING' AND parallelism > 0;
DROP INDEX executions_by_queue;
CREATE INDEX executions_by_queue ON executions (queue);

-- A coordinator holds the lease of its own name, and one gateway that of the tracker.
CREATE TABLE leases (
    name       TEXT    NOT NULL PRIMARY KEY,
    holder     TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
);

-- The last {timestamp} that an attempt was given.
CREATE TABLE clock (stamp INTEGER NOT NULL);
INSERT INTO clock VALUES (0);

ALTER TABLE batches ADD COLUMN traceparent TEXT NOT NULL DEFAULT '';
DROP INDEX pending_by_stage;
CREATE INDEX pending_by_stage ON pending (stage, workspace, position);

-- +goose Down
DROP INDEX pending_by_stage;
CREATE INDEX pending_by_stage ON pending (stage, position);
ALTER TABLE batches DROP COLUMN traceparent;
DROP TABLE clock;
DROP TABLE leases;
DROP INDEX executions_by_queue;
CREATE INDEX executions_by_queue ON executions (queue, status, position);
DROP INDEX executions_limited;
DROP INDEX executions_running;
DROP INDEX executions_waiting;
ALTER TABLE executions DROP COLUMN cancelled;
ALTER TABLE executions DROP COLUMN takeovers;
ALTER TABLE executions DROP COLUMN host;
ALTER TABLE executions DROP COLUMN owner;
