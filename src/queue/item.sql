-- name: item_find_by_key
SELECT id FROM items
WHERE key_hash = :hash AND idempotency_key = :key AND lane_id = :lane
  AND coalesce(sender, '') = :sender AND (sender IS NOT NULL OR token_id = :token);

-- name: item_find_turn_by_key
SELECT id FROM items
WHERE key_hash = :hash AND idempotency_key = :key AND lane_id = :lane
  AND CASE WHEN client_id IS NULL THEN '' ELSE queue END = :queue_of_client;

-- name: item_count_open_of_client
SELECT count(*) FROM items WHERE client_id = :token AND settled_at IS NULL;

-- name: item_prolong_behind
UPDATE items SET expires_at = CASE WHEN deadline < :until THEN deadline ELSE :until END
WHERE lane_id = :lane AND settled_at IS NULL AND id != :turn AND expires_at < :until;

-- name: item_list_caused
SELECT id FROM items WHERE cause_id = :turn ORDER BY id;

-- name: item_list_copies
SELECT id FROM items WHERE origin_id = :original ORDER BY id;

-- name: item_list_settled
SELECT id, settled_at AS since FROM items
WHERE workspace_id = :workspace AND settled_at BETWEEN :since AND :before
ORDER BY settled_at LIMIT :limit;

-- name: item_delete
DELETE FROM items WHERE id = :id;

-- name: payload_delete_if_unused
DELETE FROM payloads WHERE item_id = :id
  AND NOT EXISTS (SELECT 1 FROM items WHERE id = :id AND has_payload = 1)
  AND NOT EXISTS (SELECT 1 FROM items WHERE origin_id = :id AND has_payload = 1)
RETURNING length(body) AS bytes;

-- name: result_delete
DELETE FROM results WHERE item_id = :id RETURNING length(body) AS bytes;
