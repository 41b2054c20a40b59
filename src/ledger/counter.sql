-- name: counter_read
SELECT value FROM counters WHERE name = :name;

-- name: counter_add
INSERT INTO counters (name, value) VALUES (:name, :change)
ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value;
