-- name: health_write
INSERT INTO write_probe (id, noise) VALUES (1, :noise)
ON CONFLICT (id) DO UPDATE SET noise = excluded.noise;
