-- name: workspace_get
SELECT name, message_retention_days, conversation_retention_days, active_conversations, dead_turns,
       last_purged_event, bytes, max_bytes, deleting
FROM workspace_settings WHERE workspace_id = :id;

-- name: workspace_find
SELECT workspace_id FROM workspace_settings WHERE name = :name;

-- name: workspace_after
SELECT min(workspace_id) FROM workspace_settings WHERE workspace_id > :id;

-- name: workspace_list
SELECT workspace_id FROM workspace_settings WHERE name > :after ORDER BY name LIMIT :limit;

-- name: workspace_put
INSERT INTO workspace_settings (workspace_id, name, message_retention_days,
                                conversation_retention_days, max_bytes, last_purged_event)
VALUES (:id, :name, :days, :conversation_days, :max_bytes,
        coalesce((SELECT value FROM counters WHERE name = 'restored_at_event'), 0))
ON CONFLICT (workspace_id) DO UPDATE
SET message_retention_days = excluded.message_retention_days,
    conversation_retention_days = excluded.conversation_retention_days, max_bytes = excluded.max_bytes;

-- name: workspace_most_bytes
SELECT max(bytes) FROM workspace_settings;

-- name: workspace_mark_deleting
UPDATE workspace_settings SET deleting = 1 WHERE workspace_id = :id;

-- name: workspace_delete
DELETE FROM workspace_settings WHERE workspace_id = :id;

-- name: workspace_count_conversations
UPDATE workspace_settings SET active_conversations = active_conversations + :change
WHERE workspace_id = :id;

-- name: workspace_count_dead_turns
UPDATE workspace_settings SET dead_turns = dead_turns + :change WHERE workspace_id = :id;

-- A restore moves it past events that are still to be purged.
-- name: workspace_note_purge
UPDATE workspace_settings SET last_purged_event = :seq
WHERE workspace_id = :id AND last_purged_event < :seq;
