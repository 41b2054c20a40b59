#!/usr/bin/env bash
# What is committed builds and serves from a fresh clone.
# shellcheck source=tests/release/install/common.sh
. "$RESTANTE_SOURCE/tests/release/install/common.sh"

if [[ ! -e $RESTANTE_SOURCE/.git ]]; then
    echo "This is not a git checkout, so there is nothing to clone."
    exit 77
fi

clone_builds_and_stays_clean() {
    git clone -q "file://$RESTANTE_SOURCE" "$scratch/clone"
    cd "$scratch/clone"
    CFLAGS=-O0 ./dev build
    equal "$(git status --porcelain)" ''
}

main_job_runs_from_the_clone() {
    cd "$scratch"
    chmod 755 .
    clone/build/restante serve --dir served --port 0 &
    trap 'kill $! && wait' EXIT
    await test -s served/url
    clone/tests/release/install/main-job.sh "$(<served/url)" served/{tls.crt,admin.token,agent.token}
}

require clone_builds_and_stays_clean
check main_job_runs_from_the_clone
