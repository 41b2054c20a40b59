-- name: conversation_list
SELECT lane_id, (SELECT queue FROM lanes WHERE id = lane_id) AS queue FROM conversations
WHERE workspace_id = :workspace AND name >= :from AND name < :to ORDER BY name LIMIT :limit;

-- name: conversation_name
SELECT name FROM lanes WHERE id = :lane AND workspace_id = :workspace AND serial = 1;

-- name: conversation_delete
DELETE FROM conversations WHERE workspace_id = :workspace AND name = :name;
