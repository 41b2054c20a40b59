-- name: step_list
SELECT number, bytes, name, type, attempt, started_at, ended_at, usage, child_id, awaited_in, receipt,
       for_client, choices, question_id, timeout_at, reason, resumed_by, resumer_role, resumer_id,
       CASE WHEN :payloads = 1 THEN prompt END AS prompt, CASE WHEN :payloads = 1 THEN body END AS body
FROM entries
WHERE item_id = :turn AND kind = $STEP AND number > :after
  AND (:finished = 0 OR (name IS NOT NULL AND ended_at IS NOT NULL))
ORDER BY number LIMIT :limit;

-- name: step_find
SELECT number FROM entries WHERE item_id = :turn AND name = :name AND type IS NOT NULL;

-- name: step_progress
SELECT number, name,
       (SELECT count(*) FROM entries
        WHERE item_id = :turn AND kind = $STEP AND name IS NOT NULL AND ended_at IS NOT NULL) AS finished
FROM entries WHERE item_id = :turn AND kind = $STEP AND name IS NOT NULL AND ended_at IS NOT NULL
ORDER BY number DESC LIMIT 1;

-- name: step_end
UPDATE entries
SET ended_at = :now, reason = :reason, body = :result, bytes = bytes + :size, resumed_by = :from,
    resumer_role = :role, resumer_id = :token
WHERE item_id = :turn AND kind = $STEP AND number = :number;

-- name: step_delete
DELETE FROM entries WHERE item_id = :turn AND kind = $STEP AND number = :number RETURNING bytes;
