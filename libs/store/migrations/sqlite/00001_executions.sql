-- Times are milliseconds since the Unix epoch. A status is the name of a
-- qamesh.core.v1.Status, and each BLOB is the protobuf message named beside it.

-- +goose Up
CREATE TABLE executions (
    position    INTEGER PRIMARY KEY,
    id          TEXT    NOT NULL UNIQUE,
    workspace   TEXT    NOT NULL,
    queue       TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    status      TEXT    NOT NULL,
    epoch       INTEGER NOT NULL DEFAULT 0,
    traceparent TEXT    NOT NULL,
    created_at  INTEGER NOT NULL,
    request     BLOB    NOT NULL -- qamesh.coordinator.v1.SubmitRequest
);
CREATE INDEX executions_by_queue ON executions (queue, status, position);

CREATE TABLE attempts (
    execution_id TEXT    NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    attempt      INTEGER NOT NULL,
    result       BLOB    NOT NULL, -- qamesh.core.v1.Attempt
    PRIMARY KEY (execution_id, attempt)
);

CREATE TABLE actions (
    execution_id TEXT    NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    attempt      INTEGER NOT NULL,
    sequence     INTEGER NOT NULL,
    request      BLOB    NOT NULL, -- google.protobuf.Any: the request as it was sent
    PRIMARY KEY (execution_id, attempt, sequence)
);

CREATE TABLE events (
    execution_id TEXT    NOT NULL REFERENCES executions (id) ON DELETE CASCADE,
    sequence     INTEGER NOT NULL,
    event        BLOB    NOT NULL, -- qamesh.coordinator.v1.Event
    PRIMARY KEY (execution_id, sequence)
);

-- +goose Down
DROP TABLE events;
DROP TABLE actions;
DROP TABLE attempts;
DROP TABLE executions;
