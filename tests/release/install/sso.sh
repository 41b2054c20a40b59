#!/usr/bin/env bash
# Single sign-on with the real oauth2-proxy.
PATH=$RESTANTE_BUILD/oauth2-proxy/bin:$PATH
if ! command -v oauth2-proxy >/dev/null; then
    echo "This test needs oauth2-proxy. './dev test-install' installs it if it finds micromamba."
    exit 77
fi
exec "$RESTANTE_SOURCE/tests/support/node.sh" "$RESTANTE_SOURCE/tests/release/install/sso_steps.mjs"
