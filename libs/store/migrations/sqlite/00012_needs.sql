-- +goose Up
-- What its browser host must offer; see flow.Need.
ALTER TABLE executions ADD COLUMN need TEXT NOT NULL DEFAULT '';
