-- name: task_delete
DELETE FROM tasks WHERE item_id = :turn RETURNING 2 * length(CAST(conversation AS BLOB)) AS bytes;

-- name: task_history
SELECT number, body FROM entries WHERE item_id = :turn AND kind = $ENVELOPE AND for_client >= :for_client
ORDER BY number DESC LIMIT :limit;

-- name: task_list_of_queue
SELECT updated_at, item_id FROM tasks
WHERE workspace_id = :workspace AND queue = :queue AND :state IN (0, state)
  AND updated_at >= :since AND (updated_at, item_id) < (:updated_at, :turn)
ORDER BY updated_at DESC, item_id DESC LIMIT :limit;

-- name: task_count_of_queue
SELECT count(*) FROM tasks
WHERE workspace_id = :workspace AND queue = :queue AND :state IN (0, state) AND updated_at >= :since;

-- The sum keeps the planner from reading the whole queue in order of time.
-- name: task_list_in_range
SELECT updated_at, item_id FROM tasks
WHERE workspace_id = :workspace AND queue = :queue AND conversation >= :from AND conversation < :to
  AND :state IN (0, state) AND updated_at + 0 >= :since
  AND (updated_at + 0, item_id) < (:updated_at, :turn)
ORDER BY updated_at + 0 DESC, item_id DESC LIMIT :limit;

-- name: task_count_in_range
SELECT count(*) FROM tasks
WHERE workspace_id = :workspace AND queue = :queue AND conversation >= :from AND conversation < :to
  AND :state IN (0, state) AND updated_at + 0 >= :since;
