-- name: mailbox_list
SELECT address FROM agent_mailboxes
WHERE workspace_id = :workspace AND address >= :from AND address < :to
ORDER BY address LIMIT :limit;

-- name: mailbox_delete_if_plain
DELETE FROM agent_mailboxes
WHERE workspace_id = :workspace AND address = :address AND max_queued IS NULL
  AND NOT EXISTS (SELECT 1 FROM teams WHERE workspace_id = :workspace AND address = :address)
  AND NOT EXISTS (SELECT 1 FROM sessions WHERE workspace_id = :workspace AND address = :address);

-- name: mailbox_has_untimed
SELECT 1 FROM items
WHERE lane_id = :lane AND settled_at IS NULL AND due_at IS NULL AND expires_at > :now LIMIT 1;

-- A lease whose lapse would be its last attempt brings no delivery.
-- name: mailbox_first_timed
SELECT due_at FROM items
WHERE lane_id = :lane AND settled_at IS NULL AND due_at > 0
  AND expires_at > :now AND expires_at > due_at
  AND (state = :queued OR max_attempts = 0 OR attempts + 1 < max_attempts)
ORDER BY due_at LIMIT 1;
