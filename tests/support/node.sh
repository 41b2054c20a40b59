#!/bin/sh
# node.sh TEST: runs a test written in JavaScript, or skips it where its tools are not installed.
if ! command -v node >/dev/null || [ ! -d "$(dirname "$0")/../node_modules" ]; then
    echo "This test needs Node.js and 'npm ci --prefix tests'. './dev test' installs both."
    exit 77
fi
exec node --test-reporter=tap "$@"
