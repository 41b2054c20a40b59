-- name: claim_first_untimed
SELECT id FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at IS NULL
ORDER BY id LIMIT :limit;

-- name: claim_held
SELECT count(*) AS held, max(attempts) AS most_attempts FROM items
WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $LEASED AND holder = :holder;

-- name: claim_next_regrouping
SELECT min(regroup_at) FROM lanes WHERE workspace_id = :workspace AND regroup_at > 0;
