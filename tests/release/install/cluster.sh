#!/usr/bin/env bash
# The manual's way from one host to a cluster works with the package.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

on_machine cluster.sh "$RESTANTE_BUILD"/restante_*.deb
