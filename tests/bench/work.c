#include "work.h"

#include <stdio.h>

const struct work work_send = {"send", 1, 1, {WORK_SEND}};
const struct work work_cycle = {"cycle", 1, 3, {WORK_SEND, WORK_RECEIVE, WORK_ACK}};
const struct work work_batch = {"batch", WORK_BATCH_SIZE, 1, {WORK_SEND_BATCH}};
const struct work work_keyed = {"keyed", 1, 1, {WORK_SEND_KEYED}};
const struct work work_turns = {"turns", 1, 3, {WORK_SUBMIT, WORK_CLAIM, WORK_ACK}};
const struct work work_fill = {"fill", WORK_BATCH_SIZE, 1, {WORK_SEND_KEYED_BATCH}};

const char *work_payload(void)
{
    static char payload[WORK_PAYLOAD_BYTES + 1];
    if (!payload[0]) {
        for (size_t i = 0; i < WORK_PAYLOAD_BYTES; i++)
            payload[i] = (char)('a' + work_random() % 26);
        payload[0] = payload[WORK_PAYLOAD_BYTES - 1] = '"';
    }
    return payload;
}

const char *work_mailbox(int number)
{
    static char names[WORK_MAILBOXES][sizeof "agent-2147483647"];
    if (!names[number][0])
        snprintf(names[number], sizeof names[number], "agent-%u", (unsigned)number);
    return names[number];
}

const char *work_any_mailbox(void)
{
    return work_mailbox((int)(work_random() % WORK_MAILBOXES));
}

/* Marsaglia's xorshift, which repeats no value, so no two idempotency keys are the same. */
uint64_t work_random(void)
{
    static uint64_t state = UINT64_C(0x9E3779B97F4A7C15);
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}
