-- name: journal_body
SELECT body FROM entries WHERE item_id = :turn AND kind = :kind AND number = :number;

-- name: journal_erase_kinds
DELETE FROM entries WHERE item_id = :turn AND kind BETWEEN :first AND :last RETURNING bytes;

-- name: journal_delete
DELETE FROM journals WHERE item_id = :turn;
