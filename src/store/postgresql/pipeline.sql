-- name: pipeline_find_fault
SELECT CASE
    WHEN current_setting('server_version_num')::int < 150000
        THEN 'it is PostgreSQL ' || current_setting('server_version') || ', and 15 or later is needed'
    WHEN current_setting('fsync') = 'off'
        THEN 'it has fsync = off, so a power cut would lose what was acknowledged; turn that on'
    WHEN current_setting('synchronous_commit') = 'off'
        THEN 'it has synchronous_commit = off, so a crash would lose what was acknowledged; turn that on'
    WHEN current_setting('server_encoding') != 'UTF8'
        THEN 'its encoding is ' || current_setting('server_encoding') || '; make a database in UTF8'
    END;
