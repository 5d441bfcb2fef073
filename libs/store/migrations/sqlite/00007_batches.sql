-- +goose Up
-- Of the executions with one batch, at most parallelism run at once; 0 sets no limit.
ALTER TABLE executions ADD COLUMN batch TEXT NOT NULL DEFAULT '';
ALTER TABLE executions ADD COLUMN parallelism INTEGER NOT NULL DEFAULT 0;

-- A branch has a row only where it differs from the branch ''.
CREATE TABLE scoped_memories (
    workspace TEXT    NOT NULL,
    device    TEXT    NOT NULL,
    flow      TEXT    NOT NULL,
    step      TEXT    NOT NULL,
    repeat    INTEGER NOT NULL,
    branch    TEXT    NOT NULL,
    memory    BLOB    NOT NULL, -- qamesh.core.v1.Memory
    PRIMARY KEY (workspace, device, flow, step, repeat, branch)
);
INSERT INTO scoped_memories SELECT workspace, '', flow, step, repeat, '', memory FROM memories;
DROP TABLE memories;
ALTER TABLE scoped_memories RENAME TO memories;

-- +goose Down
CREATE TABLE plain_memories (
    workspace TEXT    NOT NULL,
    flow      TEXT    NOT NULL,
    step      TEXT    NOT NULL,
    repeat    INTEGER NOT NULL,
    memory    BLOB    NOT NULL,
    PRIMARY KEY (workspace, flow, step, repeat)
);
INSERT INTO plain_memories SELECT workspace, flow, step, repeat, memory FROM memories WHERE device = '' AND branch = '';
DROP TABLE memories;
ALTER TABLE plain_memories RENAME TO memories;
ALTER TABLE executions DROP COLUMN parallelism;
ALTER TABLE executions DROP COLUMN batch;
