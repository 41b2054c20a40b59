#!/usr/bin/env bash
# The `make dist` tarball is whole, passes distcheck, and installs a working service.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

tarball=$RESTANTE_BUILD/$(make -s -C "$RESTANTE_BUILD" print-distdir).tar.gz

# One test stands for the suite, which `./dev test` runs. The next check shows that none is left out.
distcheck_passes() {
    local test=tests/unit/settings_file
    make -s -C "$RESTANTE_BUILD" -j"$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0 \
        TESTS=$test check_PROGRAMS=$test check_DATA=
}

tarball_has_every_tracked_file() {
    tar -tzf "$tarball" | cut -d/ -f2- >"$scratch/shipped"
    git -C "$RESTANTE_SOURCE" ls-files -- ':!.*' ':!*/.*' >"$scratch/tracked"
    grep -q Makefile.am "$scratch/tracked"
    fails grep -vxFf "$scratch/shipped" "$scratch/tracked"
}

check distcheck_passes
if [[ -e $RESTANTE_SOURCE/.git ]]; then check tarball_has_every_tracked_file; fi
on_machine source.sh "$tarball"
