-- It visits the mailboxes that have mail, and the first message of each. Delayed mail counts once
-- a drain has found it due.
-- name: snapshot_oldest_queued_at
SELECT created_at FROM items WHERE id = (
    SELECT min((SELECT min(id) FROM items
                WHERE lane_id = l.id AND settled_at IS NULL AND due_at IS NULL))
    FROM workspace_settings w CROSS JOIN lanes l
    WHERE l.workspace_id = w.workspace_id AND l.idle_since IS NULL AND l.serial = 0
      AND l.queued > 0);

-- name: snapshot_queues_in_use
SELECT workspace_id, name FROM queues
WHERE (workspace_id, name) > (:workspace, :after) AND depth > 0
ORDER BY workspace_id, name LIMIT :limit;

-- name: snapshot_most_conversations
SELECT max(active_conversations) FROM workspace_settings;
