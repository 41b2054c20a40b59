-- name: transcript_has_others_after
SELECT 1 FROM entries WHERE lane_id = :lane AND id > :after AND item_id != :turn AND item_id > :forgotten LIMIT 1;

-- name: transcript_summaries
SELECT id, item_id, (SELECT queue FROM items WHERE items.id = item_id) AS queue
FROM entries WHERE lane_id = :lane AND is_summary = 1 AND id <= :through ORDER BY id DESC LIMIT :limit;

-- name: transcript_oldest
SELECT id, item_id, bytes, is_summary, body, (SELECT queue FROM items WHERE items.id = item_id) AS queue
FROM entries WHERE lane_id = :lane AND id BETWEEN :first AND :last ORDER BY id LIMIT :limit;

-- name: transcript_newest
SELECT id, item_id, bytes, is_summary, body, (SELECT queue FROM items WHERE items.id = item_id) AS queue
FROM entries WHERE lane_id = :lane AND id BETWEEN :first AND :last ORDER BY id DESC LIMIT :limit;

-- name: transcript_release_turns
UPDATE items SET settled_at = :since
WHERE lane_id = :lane AND settled_at IS NOT NULL AND +settled_at = :kept AND dead_letter_id IS NULL;
