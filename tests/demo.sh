#!/usr/bin/env bash
# demo.sh PROGRAM --dir DIR [SERVE-OPTION...]: starts the stack, shows it at work with real requests,
# prints lines to try, and serves until Ctrl-C. This is `./dev demo`.
set -euo pipefail

program=$(realpath "$1")
dir=$(realpath -m "$3")
shift

log=$(mktemp)
DEMO_BANK=$(mktemp)
server=
runner=
finish() {
    [[ -z $runner ]] || kill -KILL "$runner" 2>/dev/null || true
    if [[ $server ]]; then
        kill "$server" 2>/dev/null || true
        wait "$server" || true
    fi
    rm -f "$log" "$DEMO_BANK"
}
trap finish EXIT
trap 'echo; exit 0' INT TERM

# Not DIR/url: another demo may have written that.
start() {
    "$program" serve "$@" 2>"$log" &
    server=$!
    until url=$(grep -om1 'serving https://.*' "$log"); do
        kill -0 "$server" 2>/dev/null || return
        sleep 0.05
    done
    url=${url#serving }
}

if ! start "$@"; then
    # The default port may belong to something else.
    if [[ $* == *--port* ]] || ! grep -q 'cannot listen on port' "$log" || ! start "$@" --port 0; then
        cat "$log" >&2
        exit 1
    fi
fi

heading() {
    printf '\n== %s\n' "$*"
}

# call WHO METHOD PATH [BODY]: shows a request and its reply, and leaves the reply in $reply.
declare -A tokens=([operator]=$(<"$dir/admin.token") [runner]=$(<"$dir/agent.token"))
call() {
    printf '%-9s %s %s %s\n' "$1:" "$2" "$3" "${4-}"
    if ! reply=$(curl -sS --fail-with-body --noproxy '*' --cacert "$dir/tls.crt" -X "$2" \
        -H @<(echo "Authorization: Bearer ${tokens[$1]}") ${4:+--data "$4"} "$url$3"); then
        echo "$reply" >&2
        exit 1
    fi
    printf '       -> %s\n' "$(jq -c 'walk(if type == "object" then del(.token) else . end)' <<<"$reply")"
}

field() {
    jq -er "$1" <<<"$reply"
}

# The folder is kept from run to run, so each has a workspace of its own.
workspace=demo-$(date +%H%M%S)-$$

heading 'An operator makes a workspace, and tokens for two agents, a runner and a manager'
call operator PUT "/administration/workspaces/$workspace" '{}'
for who in planner coder runner manager; do
    call operator POST /administration/tokens \
        "{\"name\":\"$who\",\"role\":\"agent\",\"workspace\":\"$workspace\",\"addresses\":[\"run:$who\"]}"
    tokens[$who]=$(field .token)
done

heading 'The planner mails the coder, who is not listening yet'
call planner POST /v1/messages \
    '{"to":"run:coder","replyTo":"run:planner","payload":{"task":"fix the flaky test"}}'

heading 'The coder calls for it, and acknowledges it with a result'
call coder POST /v1/mailboxes/run:coder/receive '{"waitSeconds":10}'
call coder POST "/v1/leases/$(field '.messages[0].receipt')/ack" '{"result":{"commit":"4f2a9c1"}}'

heading 'The result reaches the planner as mail'
call planner POST /v1/mailboxes/run:planner/receive '{"waitSeconds":10}'
call planner POST "/v1/leases/$(field '.messages[0].receipt')/ack"

heading 'A turn fails, and fails again on its one retry'
call planner POST /v1/conversations/chat-1/turns '{"payload":"summarise the thread","maxRetries":1}'
turn=$(field .id)
for _ in 1 2; do
    call runner POST /v1/queues/default/claim '{"waitSeconds":10}'
    call runner POST "/v1/leases/$(field '.turns[0].receipt')/fail" '{"error":"the model timed out"}'
done

heading 'The operator finds it among the dead letters, and replays it'
call operator GET "/administration/coordinator/dead-letters?workspace=$workspace"
call operator POST "/administration/coordinator/dead-letters/$(field '.[0].id')/replay"

heading 'This time it completes'
call runner POST /v1/queues/default/claim '{"waitSeconds":10}'
call runner POST "/v1/leases/$(field '.turns[0].receipt')/ack" '{"result":"They agreed to ship."}'
call planner GET "/v1/turns/$turn"
[[ $(field .state) == completed ]]

# as WHO COMMAND...: shows a command of the CLI, and runs it with that one's token.
as() {
    local word shown=
    for word in "${@:2}"; do
        [[ $word == *' '* ]] && shown+=" '$word'" || shown+=" $word"
    done
    printf '%-9s restante%s\n' "$1:" "$shown"
    RESTANTE_TOKEN=${tokens[$1]} "$program" "${@:2}" 2>&1
}

export DEMO_BANK RESTANTE_DIR=$dir PATH=${program%/*}:$PATH
unset RESTANTE_URL RESTANTE_ADDRESS
cd "$(dirname "$0")"

start_runner() {
    local work=(work --queue chat --stream --text --lease 2 --quiet "$@" -- ./demo-agent.sh)
    printf '%-9s restante %s &\n' runner: "${work[*]}"
    RESTANTE_TOKEN=${tokens[runner]} "$program" "${work[@]}" &
    runner=$!
}

heading 'A runner streams its reply, and the planner reads it as it comes'
start_runner
as planner submit chat-2 'What can you do?' --queue chat --follow

heading 'The next turn needs approval, and waits for it without holding the runner'
call planner POST /v1/conversations/chat-2/turns '{"payload":"Refund order 1042","queue":"chat"}'
turn=$(field .id)
call manager POST /v1/mailboxes/run:manager/receive '{"waitSeconds":60}'
as manager answer "$(field '.messages[0].id')" yes

heading 'The turn pays the refund in a step, and its runner is killed in mid-sentence'
while read -r event && [[ $event != *receipt* ]]; do
    continue
done < <(RESTANTE_TOKEN=${tokens[planner]} "$program" follow "$turn" --json --timeout 60)
echo "          kill -9 $runner"
kill -KILL "$runner"
wait "$runner" 2>/dev/null || true
printf '%-9s %s\n' bank: "$(<"$DEMO_BANK")"

heading 'Another runner takes over. It does not pay again, and the reader has each word once'
start_runner --count 1
wait "$runner"
runner=
as planner follow "$turn"
as planner show "$turn" --steps
printf '%-9s refunds made: %d\n' bank: "$(wc -l <"$DEMO_BANK")"

# example TOKEN-FILE PATH [BODY]
example() {
    # shellcheck disable=SC2016 # the user's shell reads the token
    printf 'curl -sSw %s --cacert %q -H "Authorization: Bearer $(cat %q)" %s%s\n' \
        "'\\n'" "$dir/tls.crt" "$dir/$1" "$url$2" "${3:+ -d '$3'}"
}

heading 'Try it yourself, in another terminal'
example agent.token /v1/messages '{"to":"task:1","payload":"hello"}'
example agent.token /v1/mailboxes/task:1/receive '{"waitSeconds":30}'
example admin.token /administration/coordinator/status
printf '\nThe console is at %s/console/. Sign in with the token in %s.\n' "$url" "$dir/admin.token"
printf 'For a web chat on this server, with Node.js 20:\n  cd %q && npm install && RESTANTE_DIR=%q npm start\n' \
    "$(realpath "$(dirname "$0")/../examples/chat")" "$dir"
echo "Serving $url until Ctrl-C."

tail --pid="$server" -n 0 -f "$log" | grep --line-buffered -v '] info: ' >&2 &
wait "$server"
