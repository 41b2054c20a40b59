#!/usr/bin/env bash
# Usage: main-job.sh URL CERTIFICATE ADMIN-TOKEN-FILE AGENT-TOKEN-FILE
# What any installation must be able to do: mail, ordered turns, a dead letter and its replay.
set -euo pipefail
trap 'echo "main-job.sh:$LINENO: failed: $BASH_COMMAND" >&2' ERR

url=$1 certificate=$2 admin=$(<"$3") agent=$(<"$4") name=job-$$

# call TOKEN PATH [BODY]
call() {
    curl -sS --fail-with-body --max-time 60 --cacert "$certificate" --oauth2-bearer "$1" \
        ${3:+--data "$3"} "$url$2"
}

# run_turn PAYLOAD VERB BODY: the next turn, and the only one on offer, has that payload.
run_turn() {
    local claim
    claim=$(call "$agent" "/v1/queues/$name/claim" '{"max": 5}')
    jq -e "[.turns[].payload] == [$1]" <<<"$claim"
    call "$agent" "/v1/leases/$(jq -r '.turns[0].receipt' <<<"$claim")/$2" "$3"
}

id=$(call "$agent" /v1/messages "{\"to\": \"task:$name\", \"payload\": \"private words\"}" | jq -r .id)
receipt=$(call "$agent" "/v1/mailboxes/task:$name/receive" '{}' |
    jq -er '.messages[] | select(.payload == "private words").receipt')
call "$agent" "/v1/leases/$receipt/ack" '{}'
call "$agent" "/v1/messages/$id" | jq -e '.state == "handled"'

for payload in 1 2; do
    call "$agent" "/v1/conversations/$name/turns" "{\"queue\": \"$name\", \"payload\": $payload}"
done
run_turn 1 fail '{"error": "private error", "retry": false}'
run_turn 2 ack '{}'
letters=/administration/coordinator/dead-letters
letter=$(call "$admin" "$letters?conversationId=$name" | jq -er '.[0].id')
call "$admin" "$letters/$letter/replay" '{}'
run_turn 1 ack '{}'
call "$agent" "/v1/conversations/$name/turns" | jq -e '[.turns[].state] == ["completed", "completed"]'

[[ $(call "$agent" "$letters" 2>/dev/null | jq -r .error || true) == forbidden ]]
[[ $(call "$agent" /console/) == *'<script'* ]]
