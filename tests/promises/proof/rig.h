/* Runs operations on a store as a worker does, but in the test's own process and by its clock. */
#ifndef RESTANTE_PROOF_RIG_H
#define RESTANTE_PROOF_RIG_H

#include "base/clock.h"
#include "call/call.h"
#include "store/transaction.h"

/* 2030-01-01 */
#define RIG_EPOCH INT64_C(1893456000000)

struct rig {
    struct store *store;
    struct settings settings;
    int64_t now;
    struct call call; /* the latest; its `progress` carries over while it asks to run again */
    struct txn txn;
    bool in_transaction;
    struct arena arena; /* replies, until the next transaction begins */
};

/* A new, empty store. The path is scratch memory. */
const char *rig_new_store(void);

/* The same in PostgreSQL. The helpers below that take SQL are not for it. */
const char *rig_new_database(void);

/* For a store that has no other writer: its ids then have no gaps, as in SQLite. */
void rig_number_densely(struct rig *rig);

/* Replaces the closed store at `to` with a copy of the closed one at `from`. */
void rig_copy_store(const char *from, const char *to);

void rig_open(struct rig *rig, const char *path);
void rig_close(struct rig *rig);

void rig_begin(struct rig *rig, bool writing);
enum transaction_state rig_end(struct rig *rig);

/* Runs one job and leaves its transaction open. If none was, it begins one: a read, if that turns
 * out to be enough. A NULL `secret` is an admin who came by single sign-on. */
enum result rig_run(struct rig *rig, const char *secret, const struct operation *operation,
                    const void *request, void *reply);

/* One job in a transaction of its own. RESULT_STORE_UNAVAILABLE if that fails. */
enum result rig_call(struct rig *rig, const char *secret, const struct operation *operation,
                     const void *request, void *reply);

/* The same until the operation has no more parts. Anything but RESULT_OK fails the test. */
void rig_do(struct rig *rig, const char *secret, const struct operation *operation,
            const void *request, void *reply);

/* Makes the workspace, and an agent's token for all of it. */
struct id_text rig_new_agent(struct rig *rig, const char *workspace);

/* As if the log had grown long. */
void rig_want_checkpoint(struct rig *rig);

/* Statements that give no rows. */
void rig_execute(struct rig *rig, const char *statements);

/* The first value of the first row. */
int64_t rig_number(struct rig *rig, const char *query);

/* A hash of every row, but for those that hold timings or the write probe's noise. */
uint64_t rig_digest(struct rig *rig);

/* The first thing that `restante check` would find, or NULL. */
const char *rig_finding(struct rig *rig);

#endif
