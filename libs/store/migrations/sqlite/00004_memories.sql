-- +goose Up
CREATE TABLE memories (
    workspace TEXT    NOT NULL,
    flow      TEXT    NOT NULL,
    step      TEXT    NOT NULL,
    repeat    INTEGER NOT NULL,
    memory    BLOB    NOT NULL, -- qamesh.core.v1.Memory
    PRIMARY KEY (workspace, flow, step, repeat)
);

-- +goose Down
DROP TABLE memories;
