#!/usr/bin/env bash
# The shipped units bring the service back from each fault.
# shellcheck source=tests/release/install/guest/operator.sh
. /mnt/tests/release/install/guest/operator.sh

# adjust UNIT LINE...: replaces any earlier adjustment.
adjust() {
    mkdir -p "/run/systemd/system/$1.service.d"
    printf '%s\n' '[Service]' "${@:2}" >"/run/systemd/system/$1.service.d/test.conf"
    systemctl daemon-reload
}

workers() {
    pgrep --parent "$(property restanted MainPID)"
}

both_workers_run_without() {
    [[ $(workers | grep -cvx "$1") == 2 ]]
}

units_start_with_their_watchdogs() {
    set_up_from_package
    has restanted WatchdogUSec 30s
    has restante-sweeper WatchdogUSec 20s
    adjust restanted WatchdogSec=4
    adjust restante-sweeper WatchdogSec=4
    systemctl restart restanted restante-sweeper
    await bus_is_up
}

# It waits for something that the watchdog would have prevented: more than one period of life.
idle_daemons_feed_their_watchdogs() {
    api /v1/mailboxes/task:idle/receive '{"waitSeconds": 5}'
    has restanted NRestarts 0
    has restante-sweeper NRestarts 0
}

a_killed_worker_is_replaced() {
    local victim pool
    pool=$(property restanted MainPID)
    victim=$(workers | head -n 1)
    keep_sending worker
    kill -KILL "$victim"
    await both_workers_run_without "$victim"
    await_more worker
    stop_sending
    all_queued "$scratch/worker"
    has restanted MainPID "$pool"
    journalctl --sync
    journalctl -u restanted -p warning..warning -o cat | grep "pid $victim.*signal 9"
}

# Prints the workers that answer 20 sends, made at once. One that is frozen answers none.
writers() {
    curl -s --parallel --max-time 2 --oauth2-bearer "$(<~/agent.token)" -o "$scratch/reply-#1" \
        --data '{"to": "task:writers", "payload": 1, "idempotencyKey": "k"}' \
        -w '%header{restante-worker}\n' "$RESTANTE_URL/v1/messages#[1-20]" | grep . | sort -u || true
}

one_worker_writes_but() {
    [[ $(writers) =~ ^[01]$ && ${BASH_REMATCH[0]} != "$1" ]]
}

one_worker_writes_and_the_other_takes_over_when_it_is_frozen() {
    local writer victim
    await one_worker_writes_but none
    writer=${BASH_REMATCH[0]}
    victim=$(workers | sed -n "$((writer + 1))p")
    kill -STOP "$victim"
    await one_worker_writes_but "$writer"
    kill -CONT "$victim" || true
}

a_killed_pool_is_restarted() {
    local id
    id=$(send task:pool)
    kill -KILL "$(property restanted MainPID)"
    await has restanted NRestarts 1
    api "/v1/messages/$id"
}

a_hung_sweeper_is_ended_by_its_watchdog() {
    local hung
    hung=$(property restante-sweeper MainPID)
    await bus_is_up
    kill -STOP "$hung"
    await fails bus_is_up
    await has restante-sweeper NRestarts 1
    fails test -e "/proc/$hung"
    await bus_is_up
    main_job
    journalctl -u restante-sweeper -o cat | grep 'Watchdog timeout'
}

restarts_under_load_lose_nothing() {
    keep_sending restart
    for _ in 1 2 3; do
        systemctl restart restanted
        await_more restart
    done
    stop_sending
    all_queued "$scratch/restart"
    restante check
}

the_socket_outlives_a_restart_of_the_target_but_not_its_stop() {
    local socket
    socket=$(property restanted.socket InvocationID)
    keep_sending target
    systemctl restart restante.target
    await_more target
    has restanted.socket InvocationID "$socket"
    systemctl stop restante.target
    await has restanted.socket ActiveState inactive
    await fails pgrep -u restante
    fails test -e /run/restante.sock
    systemctl start restante.target
    await_more target
    stop_sending
    all_queued "$scratch/target"
}

a_request_waits_at_the_socket_during_a_restart() {
    adjust restanted 'ExecStartPre=sh -c "until test -e /run/go; do sleep 0.1; done"'
    systemctl restart --no-block restante.target
    await has restanted SubState start-pre
    send task:patient >"$scratch/patient" &
    await request_is_at_the_socket
    touch /run/go
    wait $!
    all_queued "$scratch/patient"
}

request_is_at_the_socket() {
    ss -Hxl src /run/restante.sock | awk '$3 > 0 { waiting = 1 } END { exit !waiting }'
}

a_wrong_setting_is_named_and_requests_get_503() {
    adjust restanted
    echo 'pool.wrokers = 3' >>/etc/restante/restante.conf
    fails systemctl restart restanted
    equal "$(api /v1/whoami | jq -r .error || true)" unavailable
    journalctl --sync
    journalctl -u restanted -o cat | grep 'restante.conf, line [0-9]*: .*pool.wrokers'
    sed -i '$d' /etc/restante/restante.conf
    await recovers
}

recovers() {
    systemctl restart restante.target && bus_is_up
}

logs_hold_no_payload_token_or_receipt() {
    journalctl --sync
    { journalctl -u 'restante*' -o cat && cat /var/log/nginx/{restante,error}.log; } >"$scratch/logs"
    grep -q ' /administration/.* 403 ' "$scratch/logs"
    fails grep -F -e 'private words' -e 'private error' -e /rc- -f ~/admin.token -f ~/agent.token \
        "$scratch/logs"
}

require units_start_with_their_watchdogs
check idle_daemons_feed_their_watchdogs
check one_worker_writes_and_the_other_takes_over_when_it_is_frozen
check a_killed_worker_is_replaced
check a_killed_pool_is_restarted
check a_hung_sweeper_is_ended_by_its_watchdog
check restarts_under_load_lose_nothing
check the_socket_outlives_a_restart_of_the_target_but_not_its_stop
check a_request_waits_at_the_socket_during_a_restart
check a_wrong_setting_is_named_and_requests_get_503
check logs_hold_no_payload_token_or_receipt
