#!/bin/sh
# Stands in for a model in the demo: it writes a word at a time, and asks before it spends money.
# It is run again from the top after a crash or a wait, and its recorded steps are not.

say() {
    for word; do
        printf '%s ' "$word"
        sleep 0.06
    done
    echo
}

# What the steps run, as in `./demo-agent.sh say Hello`.
refund() {
    echo "80 euros, key $RESTANTE_STEP_KEY" >>"$DEMO_BANK"
    echo "R-$(wc -l <"$DEMO_BANK")"
}
if [ $# -gt 0 ]; then
    "$@"
    exit
fi

case $(cat) in
Refund*)
    restante step 'look up' -- "$0" say That order cost 80 euros, so I have to ask.
    answer=$(restante ask --step approve run:manager 'Refund 80 euros?' --choice yes --choice no)
    [ "$answer" = yes ] || exec "$0" say I may not refund it.
    receipt=$(restante step pay -- "$0" refund) || exit
    restante step confirm -- "$0" say I have refunded it, and your receipt is "$receipt." \
        The money should be back on your card in a day or two. Is there anything else that I can \
        help you with today, while I have your orders in front of me?
    ;;
*)
    say I can look up orders, and refund them if a manager agrees.
    ;;
esac
