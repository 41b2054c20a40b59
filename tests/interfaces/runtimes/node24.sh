#!/bin/sh
# The TypeScript library's whole list of behaviours, on Node.js 24.
node=$RESTANTE_BUILD/runtimes/bin/node
if [ ! -x "$node" ]; then
    echo "This test needs Node.js 24, which './dev test --runtimes' installs if it has micromamba."
    exit 77
fi
exec "$node" --test-reporter=tap "$RESTANTE_SOURCE/tests/interfaces/typescript/behaviours.mjs"
