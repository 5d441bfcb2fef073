-- +goose Up
ALTER TABLE pending ADD COLUMN queue TEXT NOT NULL DEFAULT 'server';
