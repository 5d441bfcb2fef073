-- +goose Up
-- What is kept of each flow's latest executions, to explain its failures by.
CREATE TABLE runs (
    position  INTEGER PRIMARY KEY, -- that of the execution
    workspace TEXT    NOT NULL,
    flow      TEXT    NOT NULL,
    site      TEXT    NOT NULL, -- the base URL's host name, without its port
    passed    BOOLEAN NOT NULL,
    flaky     BOOLEAN NOT NULL,
    run       BLOB    NOT NULL  -- qamesh.rca.v1.Run
);
CREATE INDEX runs_by_flow ON runs (workspace, flow, position);
CREATE INDEX runs_by_site ON runs (workspace, site, passed, position);

-- +goose Down
DROP TABLE runs;
