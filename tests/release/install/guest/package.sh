#!/usr/bin/env bash
# The package's life: install, use, restore, upgrade, remove and purge.
# shellcheck source=tests/release/install/guest/operator.sh
. /mnt/tests/release/install/guest/operator.sh

package_installs_as_the_manual_says() {
    set_up_from_package
    systemctl is-enabled restante.target
    grep -q 'worker_connections 41000;' /etc/nginx/nginx.conf
    test -f /usr/share/doc/restante/runbook.md
}

main_job_runs_from_the_package() {
    main_job
}

only_restante_has_the_store_and_only_nginx_the_socket() {
    equal "$(ps -o user:20= -C restanted,restante-sweeper | sort -u)" restante
    equal "$(stat -c '%U %a' /var/lib/restante /var/lib/restante/* | sort -u | xargs)" \
        'restante 600 restante 700'
    equal "$(stat -c '%U:%G %a' /run/restante.sock)" 'root:www-data 660'
}

serve_runs_from_the_package_without_root() {
    local folder=/tmp/served
    setpriv --reuid nobody --regid nogroup --clear-groups restante serve --dir $folder --port 0 &
    trap 'kill $! && wait' EXIT
    await test -s $folder/url
    tests/release/install/main-job.sh "$(<$folder/url)" $folder/{tls.crt,admin.token,agent.token}
}

a_changed_setting_applies() {
    sed -i 's/^#max-queued = 64/max-queued = 7/' /etc/restante/restante.conf
    follow install.md 'Change a setting'
    await api /v1/mailboxes/task:hello
    api /v1/mailboxes/task:hello | jq -e '.maxQueued == 7'
}

a_backup_taken_under_load_restores() {
    keep_sending load
    cp "$scratch/load" "$scratch/before"
    follow backup.md 'Back up'
    await_more load
    stop_sending
    local later
    later=$(send task:later)

    follow backup.md Check
    follow backup.md Restore
    all_queued "$scratch/before"
    equal "$(api "/v1/messages/$later" | jq -r .error || true)" not_found
    main_job
}

first_mailbox_is_kept() {
    api /v1/mailboxes/task:hello | jq -e '.maxQueued == 7 and .queued == 1'
}

an_upgrade_restarts_the_daemons_and_keeps_the_socket() {
    local pool sweeper socket
    pool=$(property restanted InvocationID)
    sweeper=$(property restante-sweeper InvocationID)
    socket=$(property restanted.socket InvocationID)
    dpkg --install build/restante_*.deb
    await fails has restanted InvocationID "$pool"
    await fails has restante-sweeper InvocationID "$sweeper"
    has restanted.socket InvocationID "$socket"
    await first_mailbox_is_kept # a connection can break while nginx reloads
}

removal_stops_the_daemons_and_leaves_nginx_whole() {
    apt remove restante
    fails pgrep -u restante
    fails test -e /run/restante.sock
    fails test -L /var/lib/prometheus/node-exporter/restante.prom
    systemctl restart nginx
}

mail_and_tokens_outlive_a_purge() {
    apt purge restante
    fails test -e /etc/restante/restante.conf
    systemctl restart nginx
    follow install.md 'Install the package'
    follow install.md 'Enable the site'
    api /v1/mailboxes/task:hello/receive '{}' | jq -e '.messages[0].payload == "It works"'
}

require package_installs_as_the_manual_says
check main_job_runs_from_the_package
check only_restante_has_the_store_and_only_nginx_the_socket
check serve_runs_from_the_package_without_root
check a_changed_setting_applies
check a_backup_taken_under_load_restores
check an_upgrade_restarts_the_daemons_and_keeps_the_socket
check removal_stops_the_daemons_and_leaves_nginx_whole
check mail_and_tokens_outlive_a_purge
