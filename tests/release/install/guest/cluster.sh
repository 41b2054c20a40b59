#!/usr/bin/env bash
# cluster.md, from one host on SQLite to a failover behind a balancer. One machine plays every part:
# each name is a loopback address, and db2 is a second cluster of PostgreSQL.
# shellcheck source=tests/release/install/guest/operator.sh
. /mnt/tests/release/install/guest/operator.sh

printf '127.0.0.%s\n' '11 db1' '12 db2' '21 app1' '22 app2' >>/etc/hosts

queues() {
    send task:cluster >>"$scratch/sent"
}

is_synchronous() {
    [[ $(runuser -u postgres -- psql -Atc 'SELECT sync_state FROM pg_stat_replication') == sync ]]
}

# As installing the package does. An image may have been stripped of the certificate.
make_postgresql() {
    make-ssl-cert generate-default-snakeoil
    rm -rf "/etc/postgresql/15/$1" "/var/lib/postgresql/15/$1"
    pg_createcluster 15 "$1" --socketdir "/run/postgresql-$1" -- --no-sync
    pg_conftool 15 "$1" set port 5432
}

one_host_has_mail_in_sqlite() {
    set_up_from_package
    queues
}

the_database_gets_a_synchronous_standby() {
    export PGCLUSTER=15/main
    make_postgresql main
    follow cluster.md 'Make the database'
    make_postgresql second
    follow cluster.md 'Add the standby' 's/main/second/g'
    follow cluster.md 'Make it synchronous'
    await is_synchronous
}

the_store_moves_and_its_tokens_go_on_working() {
    follow cluster.md 'Point a host at it'
    follow cluster.md 'Move the store'
    follow cluster.md 'Start it'
    rm /var/lib/restante/restante.db
    queues
    all_queued "$scratch/sent"
    await bus_is_up
    main_job
    restante check
    fails grep -F "$(cut -d: -f5 ~/restante.pgpass)" <(journalctl -u 'restante*')
}

# app2 is a host that is down, since nothing listens on its port.
the_balancer_passes_calls_to_the_host_that_is_up() {
    systemd-tmpfiles --create haproxy.conf
    cat /etc/restante/tls.{key,crt} >/etc/haproxy/restante.pem
    cp /etc/restante/tls.crt /etc/haproxy/hosts.crt
    follow cluster.md 'Put a balancer in front' 's/bind :443/bind :8443/; s/app2:443/app2:8444/'
    RESTANTE_URL=https://localhost:8443 main_job
}

a_failover_loses_nothing() {
    keep_sending before
    pg_ctlcluster --skip-systemctl-redirect -m immediate 15 main stop
    follow cluster.md 'Fail over' 's/main/second/'
    await_more before
    stop_sending
    all_queued "$scratch/before"
}

the_old_primary_comes_back_as_the_standby() {
    export PGCLUSTER=15/second
    follow cluster.md 'Add the standby' 's/db1/db0/; s/db2/db1/; s/db0/db2/'
    follow cluster.md 'Make it synchronous' 's/main/second/; s/db2/db1/'
    await is_synchronous
    queues
}

a_dump_is_restored_and_no_id_is_used_again() {
    export PGCLUSTER=15/second
    follow backup.md 'On PostgreSQL' '/^systemctl/,/^systemctl start/d'
    local lost
    lost=$(send task:lost)
    follow backup.md 'On PostgreSQL' '/pg_dump/d'
    all_queued "$scratch/sent"
    fails api "/v1/messages/$lost"
    local fresh
    fresh=$(send task:fresh)
    ((${fresh#msg-} > ${lost#msg-}))
}

require one_host_has_mail_in_sqlite
require the_database_gets_a_synchronous_standby
require the_store_moves_and_its_tokens_go_on_working
check the_balancer_passes_calls_to_the_host_that_is_up
require a_failover_loses_nothing
check the_old_primary_comes_back_as_the_standby
check a_dump_is_restored_and_no_id_is_used_again
