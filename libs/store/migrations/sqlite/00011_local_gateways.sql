-- +goose Up
-- The queue of the process that is to run it, as in executions; empty once that has died.
ALTER TABLE pending ADD COLUMN queue TEXT NOT NULL DEFAULT 'server';
