-- +goose Up
-- In lower case, for searching.
ALTER TABLE batches ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE samples ADD COLUMN model_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE samples ADD COLUMN input_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE samples ADD COLUMN output_tokens INTEGER NOT NULL DEFAULT 0;
CREATE INDEX samples_by_test ON samples (workspace, test_case_id, passed, result_id);

-- The results in which each heal was made or suggested.
CREATE TABLE heal_results (
    result_id TEXT NOT NULL REFERENCES results (id) ON DELETE CASCADE,
    heal_id TEXT NOT NULL,
    workspace TEXT NOT NULL,
    PRIMARY KEY (result_id, heal_id)
);
CREATE INDEX heal_results_by_heal ON heal_results (workspace, heal_id, result_id);
