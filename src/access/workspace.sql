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

-- name: workspace_delete
DELETE FROM workspace_settings WHERE workspace_id = :id;
