-- name: layout_exists
SELECT 'yes' WHERE to_regclass('store_format') IS NOT NULL;

-- name: layout_format
SELECT format FROM store_format;

-- name: layout_lock
SELECT pg_advisory_xact_lock(5908722711110090752);

-- What only PostgreSQL has, before the first migration.
-- name: layout_foundation
CREATE TABLE store_format (format bigint NOT NULL, history text);
INSERT INTO store_format (format) VALUES (0);
CREATE SEQUENCE numbers START 100 INCREMENT 100 CACHE 1;
CREATE FUNCTION instr(bytea, bytea) RETURNS int IMMUTABLE RETURN position($2 IN $1);
CREATE FUNCTION present_history() RETURNS text RETURN concat_ws(' ',
    (SELECT system_identifier FROM pg_control_system()),
    left(pg_walfile_name(pg_current_wal_lsn()), 8), 'store_format'::regclass::oid);

-- And after the last. SQLite reads `column IS NULL` from an index in order, as it would an equality.
-- PostgreSQL needs an index of those rows. Each ends its condition as only_for_searches() would.
-- name: layout_tuning
CREATE INDEX IF NOT EXISTS items_untimed ON items (lane_id, id)
    WHERE settled_at IS NULL AND due_at IS NULL AND lane_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS lanes_active ON lanes (workspace_id, id)
    WHERE idle_since IS NULL AND workspace_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS lanes_ready ON lanes (workspace_id, queue, rank)
    WHERE rank IS NOT NULL AND due_at IS NULL AND group_id IS NULL AND workspace_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS lanes_ready_in_group ON lanes (group_id, rank)
    WHERE rank IS NOT NULL AND due_at IS NULL AND group_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS chunks_by_workspace ON entries (workspace_id, id)
    WHERE kind = 0 AND workspace_id IS NOT NULL;
UPDATE store_format SET history = present_history() WHERE history IS NULL;

-- name: layout_history_has_changed
SELECT 'yes' FROM store_format WHERE history != present_history();

-- The clock is ahead of every number, as after `restante restore`. If it is wrong, the jump is still
-- longer than ten million transactions. Each workspace gets the event that ledger/event.h calls
-- EVENT_FAILOVER.
-- name: layout_jump
SELECT setval('numbers', greatest(
    (extract(epoch FROM clock_timestamp()) * 1000)::bigint * 1000,
    1000000000 + greatest(last_value, (SELECT max(last_event) FROM workspace_settings))))
FROM numbers;
WITH marked AS (
    INSERT INTO audit_events (seq, workspace_id, at, type, previous_event)
    SELECT nextval('numbers'), workspace_id, (extract(epoch FROM clock_timestamp()) * 1000)::bigint,
           'failover', last_event
    FROM workspace_settings RETURNING seq, workspace_id)
UPDATE workspace_settings w SET last_event = seq, last_chunk = seq, bytes = bytes + 64
FROM marked WHERE marked.workspace_id = w.workspace_id;
UPDATE store_format SET history = present_history();
