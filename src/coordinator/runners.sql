-- Suspended turns and retries share this part of the index, so only its start is searched.
-- name: runners_first_lease
SELECT held_by FROM (
    SELECT held_by, leased, due_at FROM lanes
    WHERE workspace_id = :workspace AND queue = :queue AND rank IS NOT NULL AND due_at > :now
    ORDER BY due_at LIMIT 100) AS soonest
WHERE leased > 0 LIMIT 1;
