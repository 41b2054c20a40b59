-- name: positions_of_some
SELECT workspace_id, last_event, last_chunk, last_purged_event, deleting FROM workspace_settings
WHERE workspace_id IN (:workspaces) ORDER BY workspace_id;

-- name: positions_of_all
SELECT workspace_id, last_event, last_chunk, last_purged_event, deleting FROM workspace_settings
WHERE workspace_id > 0 ORDER BY workspace_id;
