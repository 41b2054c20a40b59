-- The index has a lane's untimed items first, in order, and then the timed ones by their time.
-- name: lane_first_open
SELECT min(id) FROM (
    SELECT min(id) AS id FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at IS NULL
    UNION ALL
    SELECT min(id) FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $QUEUED
    UNION ALL
    SELECT min(id) FROM items
    WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $LEASED) AS firsts;

-- A delayed turn has its place once it is due, unless a later one has started. If none has a place,
-- it is the one that falls due first.
-- name: lane_first_with_delays
SELECT coalesce(
    (SELECT min(id) FROM items
     WHERE lane_id = :lane AND settled_at IS NULL AND (delayed = 0 OR (due_at IS NULL AND id > (
         SELECT coalesce(max(id), 0) FROM items
         WHERE lane_id = :lane AND settled_at IS NULL AND lease_length IS NOT NULL)))),
    (SELECT id FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at > 0
     ORDER BY due_at, id LIMIT 1));

-- name: lane_head
SELECT queue, turn_group, due_at, expires_at FROM items WHERE id = :id;

-- name: lane_next_due
SELECT min(due_at) FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at > 0;

-- The + keeps SQLite from reading the lane's delayed items instead.
-- name: lane_has_lease_past
SELECT 1 FROM items
WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $LEASED AND +due_at > :time
LIMIT 1;

-- name: lane_oldest_queued_at
SELECT created_at FROM items WHERE id = (SELECT min(id) FROM (
    SELECT min(id) AS id FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at IS NULL
    UNION ALL
    SELECT min(id) FROM items
    WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $QUEUED) AS firsts);

-- name: lane_leased_items
SELECT id FROM items WHERE lane_id = :lane AND settled_at IS NULL AND due_at <> 0 AND state = $LEASED
ORDER BY id LIMIT :limit;

-- name: lane_list_ready_ungrouped
SELECT id FROM lanes
WHERE workspace_id = :workspace AND queue = :queue AND rank IS NOT NULL AND due_at IS NULL
  AND group_id IS NULL
ORDER BY rank LIMIT :limit;

-- name: lane_list_uncounted_holders
SELECT held_by FROM lanes
WHERE workspace_id = :workspace AND idle_since IS NULL AND serial = 1 AND group_id IS NULL
  AND (leased > 0 OR held_until > :now)
ORDER BY id;

-- name: lane_count_held_for
SELECT count(*) FROM lanes WHERE held_for = :client AND held_until > :now AND id != :except;

-- name: lane_list_active
SELECT id FROM lanes WHERE workspace_id = :workspace AND idle_since IS NULL AND id > :after
ORDER BY id LIMIT :limit;

-- The + keeps SQLite from reading all the conversations that wait.
-- name: lane_list_to_bring_back
SELECT id FROM lanes
WHERE workspace_id = :workspace AND idle_since IS NOT NULL AND rank IS NOT NULL AND due_at <= :now
UNION ALL
SELECT id FROM lanes WHERE workspace_id = :workspace AND regroup_at <= :now AND +idle_since > 0
UNION ALL
SELECT id FROM lanes WHERE workspace_id = :workspace AND idle_since > :now AND timed > 0
LIMIT :limit;

-- name: lane_list_unused
SELECT id FROM lanes
WHERE workspace_id = :workspace AND has_memory = 0 AND idle_since <= :before AND rank IS NULL
  AND transcript_end IS NULL AND id > :after
  AND NOT EXISTS (SELECT 1 FROM items WHERE lane_id = lanes.id AND settled_at IS NOT NULL)
ORDER BY id LIMIT :limit;

-- name: lane_delete
DELETE FROM lanes WHERE id = :id;
