-- name: card_get
SELECT body, updated_at FROM cards WHERE workspace_id = :workspace AND queue = :queue;

-- name: card_exists
SELECT 1 FROM cards WHERE workspace_id = :workspace AND queue = :queue;

-- name: card_insert
INSERT INTO cards (workspace_id, queue, body, updated_at) VALUES (:workspace, :queue, :body, :now);

-- name: card_delete
DELETE FROM cards WHERE workspace_id = :workspace AND queue = :queue RETURNING length(body) AS bytes;
