-- +goose Up
-- The execution that this one waits for, and whose browser state it starts with; '' for none.
ALTER TABLE executions ADD COLUMN login_id TEXT NOT NULL DEFAULT '';

CREATE TABLE logins (
    execution_id TEXT NOT NULL PRIMARY KEY REFERENCES executions (id) ON DELETE CASCADE,
    state        BLOB NOT NULL -- qamesh.core.v1.Secret
);

-- +goose Down
DROP TABLE logins;
ALTER TABLE executions DROP COLUMN login_id;
