#!/usr/bin/env bash
# configure refuses a library that the code cannot be built with, and says which.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

# configure_with PACKAGE VERSION: in a new folder, whose headers come before the system's.
configure_with() {
    printf '%s\n' "Name: $1" 'Description: a stand-in' "Version: $2" "Cflags: -I$PWD" >"$1.pc"
    PKG_CONFIG_PATH=$PWD "$RESTANTE_SOURCE/configure" --quiet 2>errors
}

libcurl_must_be_7_85_or_later() {
    cd "$(mktemp -dp "$scratch")" || return
    fails configure_with libcurl 7.84.0
    grep 'libcurl >= 7.85' errors
    configure_with libcurl 7.85.0
}

inih_must_take_its_options_at_run_time() {
    cd "$(mktemp -dp "$scratch")" || return
    echo '#define INI_MAX_LINE 200' >ini.h
    fails configure_with inih 58
    grep 'inih has no run-time options' errors
}

check libcurl_must_be_7_85_or_later
check inih_must_take_its_options_at_run_time
