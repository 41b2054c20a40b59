-- name: events_after
SELECT e.seq, e.workspace_id, e.at, e.type, e.item_id, e.previous_event, e.lane, e.sender, e.queue,
       e.attempt, e.actor, e.detail, w.name
FROM audit_events e CROSS JOIN workspace_settings w
WHERE e.seq > :seq AND w.workspace_id = e.workspace_id
ORDER BY e.seq LIMIT :limit;

-- name: events_of_workspace_after
SELECT e.seq, e.workspace_id, e.at, e.type, e.item_id, e.previous_event, e.lane, e.sender, e.queue,
       e.attempt, e.actor, e.detail, w.name
FROM audit_events e CROSS JOIN workspace_settings w
WHERE e.workspace_id = :workspace AND e.seq > :seq AND w.workspace_id = e.workspace_id
ORDER BY e.seq LIMIT :limit;

-- Each event points to the item's one before, which spares every write an index.
-- name: event_history
WITH RECURSIVE chain (seq, length) AS (
    SELECT :last, 1
    UNION ALL
    SELECT e.previous_event, length + 1 FROM chain JOIN audit_events e USING (seq)
    WHERE length < :limit
)
SELECT e.seq, e.workspace_id, e.at, e.type, e.item_id, e.previous_event, e.lane, e.sender, e.queue,
       e.attempt, e.actor, e.detail,
       (SELECT name FROM workspace_settings WHERE workspace_id = e.workspace_id) AS name
FROM chain CROSS JOIN audit_events e WHERE e.seq = chain.seq
ORDER BY e.seq;

-- name: event_first_after
SELECT at, seq FROM audit_events WHERE workspace_id = :workspace AND seq > :seq
ORDER BY seq LIMIT 1;

-- name: events_oldest
SELECT at, seq FROM audit_events WHERE workspace_id = :workspace AND seq > :after AND at <= :until
ORDER BY seq LIMIT :limit;

-- name: events_through
SELECT seq, item_id FROM audit_events
WHERE workspace_id = :workspace AND seq > :after AND seq <= :seq
ORDER BY seq LIMIT :limit;

-- name: events_purge
DELETE FROM audit_events WHERE workspace_id = :workspace AND seq > :after AND seq <= :seq;
