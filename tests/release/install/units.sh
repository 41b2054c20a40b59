#!/usr/bin/env bash
# What `make install` leaves, and systemd's opinion of the units.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

root=$scratch/root
place() { echo "$root$(make -s -C "$RESTANTE_BUILD" "print-$1")"; }
units=$(place systemdunitdir)
etc=$(place sysconfdir)

make_install_honours_destdir() {
    make -s -C "$RESTANTE_BUILD" install DESTDIR="$root"
    "$(place sbindir)/restanted" --config "$etc/restante/restante.conf" --check-config
}

units_verify_without_a_warning() {
    mkdir -p "$scratch/verify"
    cp "$units"/* "$scratch/verify"
    sed -i "s|^ExecStart=|&$root|" "$scratch"/verify/*.service
    local verify=(env MANPATH="$(place mandir)" systemd-analyze verify --recursive-errors=no)
    equal "$("${verify[@]}" "$scratch"/verify/* 2>&1)" ''

    echo PrivateTemp=yes >>"$scratch/verify/restanted.service"
    fails "${verify[@]}" "$scratch/verify/restanted.service"
}

# Read from the files, since Debian 12's systemd is too old to pass a restart on by the last two.
no_unit_passes_a_restart_on_to_the_socket() {
    fails grep -E '^(PartOf|BindsTo|Requires|Requisite|StopPropagatedFrom)=' "$units/restanted.socket"
    fails grep -E '^PropagatesStopTo=.*restanted.socket' "$units"/*
}

each_service_has_an_exposure_of_2_or_less() {
    local unit gate=(systemd-analyze security --offline=true --threshold=20)
    for unit in restanted.service restante-sweeper.service; do
        "${gate[@]}" "$units/$unit"
        sed '/^CapabilityBoundingSet=/d; /^SystemCall/d' "$units/$unit" >"$scratch/$unit"
        fails "${gate[@]}" "$scratch/$unit"
    done
}

the_drop_in_opens_the_network_and_little_else() {
    local unit
    for unit in restanted.service restante-sweeper.service; do
        mkdir -p "$scratch/open/$unit.d"
        cp "$units/$unit" "$scratch/open"
        cp "$(place dropindir)/postgresql.conf" "$scratch/open/$unit.d"
        systemd-analyze security --offline=true --threshold=20 "$scratch/open/$unit" >"$scratch/rating"
        grep "PrivateNetwork= .* has access to the host's network" "$scratch/rating"
        grep 'may allocate Internet sockets' "$scratch/rating"
    done
}

man_pages_format_without_a_warning() {
    local page
    for page in man1/restante.1 man5/restante.conf.5 man8/restanted.8 man8/restante-sweeper.8; do
        equal "$(man --warnings -l "$(place mandir)/$page" 2>&1 >/dev/null)" ''
    done
}

settings_man_page_has_every_setting_and_default() {
    "$(place sbindir)/restanted" --check-config | sed 's/ $//' >"$scratch/defaults"
    MANWIDTH=200 man -l "$(place mandir)/man5/restante.conf.5" | sed 's/^ *//' >"$scratch/page"
    test -s "$scratch/defaults"
    fails grep -vxFf "$scratch/page" "$scratch/defaults"
}

only_edited_files_outlive_install_and_uninstall() {
    echo 'pool.workers = 3' >"$etc/restante/restante.conf"
    make -s -C "$RESTANTE_BUILD" install DESTDIR="$root"
    make -s -C "$RESTANTE_BUILD" uninstall DESTDIR="$root"
    equal "$(find "$root" ! -type d)" "$etc/restante/restante.conf"
    equal "$(<"$etc/restante/restante.conf")" 'pool.workers = 3'
}

require make_install_honours_destdir
check units_verify_without_a_warning
check no_unit_passes_a_restart_on_to_the_socket
check each_service_has_an_exposure_of_2_or_less
check the_drop_in_opens_the_network_and_little_else
check man_pages_format_without_a_warning
check settings_man_page_has_every_setting_and_default
check only_edited_files_outlive_install_and_uninstall
