-- It visits the mailboxes that have mail. Of each it takes the first message that is ready, and the
-- first whose delay has ended with no receiver to notice.
-- name: snapshot_oldest_queued_at
SELECT created_at FROM items WHERE id = (
    SELECT min((SELECT min(id) FROM (
        SELECT min(id) AS id FROM items WHERE lane_id = l.id AND settled_at IS NULL AND due_at IS NULL
        UNION ALL
        SELECT (SELECT id FROM items
                WHERE lane_id = l.id AND settled_at IS NULL AND due_at <= :now AND state = 0
                ORDER BY due_at LIMIT 1)) AS firsts))
    FROM workspace_settings w CROSS JOIN lanes l
    WHERE l.workspace_id = w.workspace_id AND l.idle_since IS NULL AND l.serial = 0
      AND l.queued > 0);
