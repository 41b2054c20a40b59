-- name: conversation_find
SELECT lane_id FROM conversations WHERE workspace_id = :workspace AND name = :name;

-- name: conversation_insert
INSERT INTO conversations (workspace_id, name, lane_id) VALUES (:workspace, :name, :lane);

-- name: conversation_list
SELECT lane_id FROM conversations
WHERE workspace_id = :workspace AND name >= :from AND name < :to ORDER BY name LIMIT :limit;

-- name: conversation_delete
DELETE FROM conversations WHERE workspace_id = :workspace AND name = :name;
