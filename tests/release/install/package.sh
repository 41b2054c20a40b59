#!/usr/bin/env bash
# The Debian package is clean, and gives a monitored service that survives faults.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

package_is_lintian_clean() {
    lintian --allow-root --fail-on error,warning "$RESTANTE_BUILD"/deb/restante_*.changes
}

check package_is_lintian_clean
on_machine package.sh "$RESTANTE_BUILD"/restante_*.deb
on_machine faults.sh "$RESTANTE_BUILD"/restante_*.deb
on_machine monitoring.sh "$RESTANTE_BUILD"/restante_*.deb
