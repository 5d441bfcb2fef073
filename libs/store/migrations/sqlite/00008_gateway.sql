-- The gateway's tables. Each body is the qamesh.gateway.v1 message named beside it, and the other
-- columns repeat what is searched for. A token is kept only as its SHA-256. Positions order pages.

-- +goose Up
CREATE TABLE secrets (
    owner  TEXT NOT NULL,
    name   TEXT NOT NULL,
    key_id TEXT NOT NULL,
    sealed BLOB NOT NULL, -- AES-256-GCM, with its nonce
    PRIMARY KEY (owner, name)
);

CREATE TABLE workspaces (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT    NOT NULL UNIQUE,
    body     BLOB    NOT NULL -- Workspace
);

CREATE TABLE users (
    id           TEXT    NOT NULL PRIMARY KEY,
    email        TEXT    NOT NULL UNIQUE,
    password     TEXT    NOT NULL DEFAULT '', -- argon2id, in the PHC format; '' for none
    server_admin BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE members (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace  TEXT    NOT NULL REFERENCES workspaces (id),
    user_id    TEXT    NOT NULL REFERENCES users (id),
    role       INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (user_id, workspace)
);

-- Sessions, and links for setting a password.
CREATE TABLE tokens (
    hash       TEXT    NOT NULL PRIMARY KEY,
    purpose    TEXT    NOT NULL,
    user_id    TEXT    NOT NULL REFERENCES users (id),
    expires_at INTEGER NOT NULL
);

CREATE TABLE api_keys (
    position  INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT    NOT NULL UNIQUE,
    workspace TEXT    NOT NULL REFERENCES workspaces (id),
    hash      TEXT    NOT NULL UNIQUE,
    body      BLOB    NOT NULL -- APIKey
);

CREATE TABLE audit (
    position  INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT    NOT NULL,
    actor     TEXT    NOT NULL,
    action    TEXT    NOT NULL,
    body      BLOB    NOT NULL -- AuditEntry
);
CREATE INDEX audit_by_workspace ON audit (workspace, position);
CREATE INDEX audit_by_actor ON audit (workspace, actor, position);
CREATE INDEX audit_by_action ON audit (workspace, action, position);

-- Test cases, step groups, data profiles, suites, plans, environments, schedules and webhooks.
CREATE TABLE definitions (
    position  INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT    NOT NULL UNIQUE,
    workspace TEXT    NOT NULL REFERENCES workspaces (id),
    kind      TEXT    NOT NULL, -- the name of the body's message
    name      TEXT    NOT NULL, -- in lower case
    file      TEXT    NOT NULL,
    place     INTEGER NOT NULL, -- orders those of one file
    marks     TEXT    NOT NULL, -- tags and the like, each between spaces
    request   TEXT    NOT NULL DEFAULT '', -- the digest of what created it, if that had a request id
    body      BLOB    NOT NULL
);
CREATE INDEX definitions_by_kind ON definitions (workspace, kind, position);
CREATE INDEX definitions_by_file ON definitions (workspace, file, place);

CREATE TABLE revisions (
    id       TEXT    NOT NULL REFERENCES definitions (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    body     BLOB    NOT NULL,
    PRIMARY KEY (id, revision)
);

CREATE TABLE uses (
    user_id TEXT NOT NULL REFERENCES definitions (id) ON DELETE CASCADE,
    used_id TEXT NOT NULL,
    PRIMARY KEY (user_id, used_id)
);
CREATE INDEX uses_by_used ON uses (used_id);

-- Files as they were pushed.
CREATE TABLE files (
    workspace TEXT    NOT NULL REFERENCES workspaces (id),
    path      TEXT    NOT NULL,
    kind      INTEGER NOT NULL,
    digest    TEXT    NOT NULL,
    content   BLOB    NOT NULL,
    PRIMARY KEY (workspace, path)
);

-- When each schedule that is not paused is next due, and how it last went.
CREATE TABLE firings (
    schedule_id TEXT NOT NULL PRIMARY KEY REFERENCES definitions (id) ON DELETE CASCADE,
    due_at      INTEGER,
    batch_id    TEXT NOT NULL DEFAULT '',
    error       TEXT NOT NULL DEFAULT ''
);

-- What the API calls an execution.
CREATE TABLE batches (
    position       INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT    NOT NULL UNIQUE,
    workspace      TEXT    NOT NULL REFERENCES workspaces (id),
    request_id     TEXT    NOT NULL,
    request_digest TEXT    NOT NULL,
    status         INTEGER NOT NULL,
    test_case_id   TEXT    NOT NULL,
    suite_id       TEXT    NOT NULL,
    plan_id        TEXT    NOT NULL,
    schedule_id    TEXT    NOT NULL,
    environment_id TEXT    NOT NULL,
    commit_id      TEXT    NOT NULL,
    branch         TEXT    NOT NULL,
    pull_request   TEXT    NOT NULL,
    created_at     INTEGER NOT NULL,
    ended_at       INTEGER,
    attend_at      INTEGER, -- when it next needs looking at: to expire, be cancelled, or be ended
    protobuf       BOOLEAN NOT NULL, -- its events on NATS are, and not JSON
    body           BLOB    NOT NULL, -- Execution
    UNIQUE (workspace, request_id)
);
-- Where many rows may share a value, the index also has the columns of the filters that narrow less.
CREATE INDEX batches_by_workspace ON batches (workspace, position);
CREATE INDEX batches_by_status ON batches (workspace, status, position);
CREATE INDEX batches_by_case ON batches (workspace, test_case_id, position, status);
CREATE INDEX batches_by_suite ON batches (workspace, suite_id, position, status, environment_id, branch);
CREATE INDEX batches_by_plan ON batches (workspace, plan_id, position, status, environment_id, branch);
CREATE INDEX batches_by_schedule ON batches (workspace, schedule_id, position, status, environment_id, branch);
CREATE INDEX batches_by_environment ON batches (workspace, environment_id, position, status);
CREATE INDEX batches_by_commit ON batches (workspace, commit_id, position);
CREATE INDEX batches_by_branch ON batches (workspace, branch, position, status, environment_id);
CREATE INDEX batches_by_pull_request ON batches (workspace, pull_request, position);
CREATE INDEX batches_by_time ON batches (workspace, created_at, position);
CREATE INDEX batches_by_end ON batches (workspace, ended_at);
CREATE INDEX batches_to_attend ON batches (attend_at) WHERE attend_at IS NOT NULL;

-- A batch's flows. Each id is that of a row of executions, once the coordinator has been given it.
CREATE TABLE results (
    position     INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT    NOT NULL UNIQUE,
    batch_id     TEXT    NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    workspace    TEXT    NOT NULL,
    test_case_id TEXT    NOT NULL,
    status       INTEGER NOT NULL,
    identity     TEXT    NOT NULL, -- the same for the same flow in a rerun; '' for a renewal
    body         BLOB    NOT NULL  -- Result
);
CREATE INDEX results_by_batch ON results (batch_id, workspace, position);
CREATE INDEX results_by_workspace ON results (workspace, position);
CREATE INDEX results_by_status ON results (workspace, status, position);
CREATE INDEX results_by_case ON results (workspace, test_case_id, position, status);

-- The flows of batches that have not ended.
CREATE TABLE pending (
    position  INTEGER PRIMARY KEY AUTOINCREMENT, -- the order to submit them in
    result_id TEXT    NOT NULL UNIQUE,
    batch_id  TEXT    NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    workspace TEXT    NOT NULL,
    stage     TEXT    NOT NULL, -- held, ready or sent; or spare, for a login that runs only if its state expires
    heard     INTEGER NOT NULL DEFAULT 0, -- the sequence of the last of its events that was taken over
    request   BLOB -- qamesh.coordinator.v1.SubmitRequest, until it has been sent
);
CREATE INDEX pending_by_stage ON pending (stage, position);
CREATE INDEX pending_by_workspace ON pending (workspace);
CREATE INDEX pending_by_batch ON pending (batch_id, stage);

CREATE TABLE batch_events (
    batch_id TEXT    NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    body     BLOB    NOT NULL, -- Event
    PRIMARY KEY (batch_id, sequence)
);

-- What insights count: a row for each flow that ran to its end.
CREATE TABLE samples (
    result_id    TEXT    NOT NULL PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    workspace    TEXT    NOT NULL,
    ended_at     INTEGER NOT NULL,
    branch       TEXT    NOT NULL,
    plan_id      TEXT    NOT NULL,
    test_case_id TEXT    NOT NULL,
    name         TEXT    NOT NULL,
    passed       BOOLEAN NOT NULL,
    flaky        BOOLEAN NOT NULL,
    heals        INTEGER NOT NULL,
    duration_ms  INTEGER NOT NULL,
    cause        TEXT    NOT NULL,
    cause_title  TEXT    NOT NULL
);
CREATE INDEX samples_by_time ON samples (workspace, ended_at);

CREATE TABLE deliveries (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook_id TEXT    NOT NULL REFERENCES definitions (id) ON DELETE CASCADE,
    batch_id   TEXT    NOT NULL REFERENCES batches (id) ON DELETE CASCADE,
    workspace  TEXT    NOT NULL,
    due_at     INTEGER,
    payload    BLOB    NOT NULL, -- the JSON that is sent
    body       BLOB    NOT NULL  -- Delivery
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, position);
CREATE INDEX deliveries_by_batch ON deliveries (batch_id);
CREATE INDEX deliveries_by_time ON deliveries (due_at);

-- +goose Down
DROP TABLE deliveries;
DROP TABLE samples;
DROP TABLE batch_events;
DROP TABLE pending;
DROP TABLE results;
DROP TABLE batches;
DROP TABLE firings;
DROP TABLE files;
DROP TABLE uses;
DROP TABLE revisions;
DROP TABLE definitions;
DROP TABLE audit;
DROP TABLE api_keys;
DROP TABLE tokens;
DROP TABLE members;
DROP TABLE users;
DROP TABLE workspaces;
DROP TABLE secrets;
