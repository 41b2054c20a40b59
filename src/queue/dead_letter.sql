-- name: dead_letter_insert
INSERT INTO dead_letters (id, workspace_id, is_turn, item_id, lane, owner, at)
VALUES (:id, :workspace, :is_turn, :item, :lane, :owner, :now);

-- name: dead_letter_get
SELECT at, item_id FROM dead_letters WHERE id = :id;

-- name: dead_letter_workspace
SELECT workspace_id FROM dead_letters WHERE id = :id;

-- name: dead_letter_oldest_turn
SELECT item_id FROM dead_letters WHERE workspace_id = :workspace AND is_turn = 1 ORDER BY id LIMIT 1;

-- Nothing, if no owner has several.
-- name: dead_letter_oldest_of_largest_owner
SELECT item_id FROM dead_letters
WHERE workspace_id = :workspace AND owner = (
    SELECT owner FROM (SELECT id, owner FROM dead_letters WHERE workspace_id = :workspace AND is_turn = 1
                       ORDER BY id DESC LIMIT :limit) AS latest
    GROUP BY owner HAVING count(*) > 1 ORDER BY count(*) DESC, min(id) LIMIT 1)
ORDER BY id LIMIT 1;

-- These three give every entry, matching or not, so that one call's work has a bound.
-- name: dead_letter_scan
SELECT id, item_id, is_turn, workspace_id, lane,
       CASE WHEN :error IS NULL THEN 1
            ELSE (SELECT instr(error, :error) FROM items WHERE items.id = item_id) END AS has_error
FROM dead_letters WHERE id > :after ORDER BY id LIMIT :limit;

-- name: dead_letter_scan_by_item
SELECT id, item_id, is_turn, workspace_id, lane,
       CASE WHEN :error IS NULL THEN 1
            ELSE (SELECT instr(error, :error) FROM items WHERE items.id = item_id) END AS has_error
FROM dead_letters WHERE item_id > :after ORDER BY item_id LIMIT :limit;

-- name: dead_letter_scan_these
SELECT id, item_id, is_turn, workspace_id, lane,
       CASE WHEN :error IS NULL THEN 1
            ELSE (SELECT instr(error, :error) FROM items WHERE items.id = item_id) END AS has_error
FROM dead_letters WHERE id IN (:ids) AND CASE WHEN :by_item = 1 THEN item_id ELSE id END > :after
ORDER BY CASE WHEN :by_item = 1 THEN item_id ELSE id END;

-- name: dead_letter_delete
DELETE FROM dead_letters WHERE id = :id;
