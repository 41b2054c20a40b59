-- name: suspension_has_key
SELECT 1 FROM entries WHERE item_id = :turn AND kind = $KEY AND for_client = :by_client AND body = :key;
