-- name: suspension_delete
DELETE FROM suspensions WHERE item_id = :turn
RETURNING coalesce(length(checkpoint), 0) + coalesce(length(prompt), 0) + coalesce(length(payload), 0)
          + coalesce(length(CAST(choices AS BLOB)), 0) AS bytes;

-- name: suspension_has_key
SELECT 1 FROM resume_keys WHERE item_id = :turn AND by_client = :by_client AND idempotency_key = :key;

-- name: suspension_add_key
INSERT INTO resume_keys (item_id, by_client, idempotency_key) VALUES (:turn, :by_client, :key);

-- name: suspension_forget_keys
DELETE FROM resume_keys WHERE item_id = :turn RETURNING length(idempotency_key) AS bytes;

-- name: suspension_end
UPDATE suspensions
SET reason = :reason, payload = :payload, resumed_by = :from, resumer_role = nullif(:role, -1),
    resumer_id = :token
WHERE item_id = :turn;
