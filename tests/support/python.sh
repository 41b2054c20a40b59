#!/bin/sh
# python.sh TEST: runs a test written in Python, or skips it where h11 or certifi is missing.
# Debian's packages are for Debian's interpreter, which need not be the first on PATH.
python=${PYTHON:-/usr/bin/python3}
if ! "$python" -c 'import certifi, h11' 2>/dev/null; then
    echo "This test needs Python with h11 and certifi. './dev test' installs them."
    exit 77
fi
PYTHONPATH=$(cd "$(dirname "$0")/../../clients/python/src" && pwd)
export PYTHONPATH PYTHONDONTWRITEBYTECODE=1
exec "$python" "$@"
