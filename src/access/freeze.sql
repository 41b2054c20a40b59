-- name: freeze_read
SELECT frozen_since, freeze_reason FROM instance WHERE id = 1;

-- name: freeze_write
UPDATE instance SET frozen_since = :since, freeze_reason = :reason WHERE id = 1;
