-- +goose Up
CREATE TABLE spending (
    workspace TEXT   NOT NULL,
    run       TEXT   NOT NULL,
    tokens    BIGINT NOT NULL,
    PRIMARY KEY (workspace, run)
);

-- +goose Down
DROP TABLE spending;
