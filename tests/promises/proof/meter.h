/* A store for each test, and what calls on it cost. A plan can look sound and still filter its way
 * through thousands of rows, so this counts the steps of SQLite's virtual machine. */
#ifndef RESTANTE_PROOF_METER_H
#define RESTANTE_PROOF_METER_H

#include "promises/proof/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

enum {
    LITTLE = 20,
    MUCH = 1000,
};

extern struct rig rig;
extern struct id_text agent, other; /* of the workspaces "default" and "other" */
extern int64_t steps;

int meter_set_up(void **state);
int meter_tear_down(void **state);

#define TEST(test) cmocka_unit_test_setup_teardown(test, meter_set_up, meter_tear_down)

#define DO(secret, operation, tag, ...)                            \
    rig_do(&rig, secret, &(operation), &(struct tag){__VA_ARGS__}, \
           scratch_new((operation).reply_size))

/* For a scene's thousands of calls, which end with rig_end(). */
#define STAGE(secret, operation, tag, ...)                                           \
    assert_int_equal(rig_run(&rig, secret, &(operation), &(struct tag){__VA_ARGS__}, \
                             scratch_new((operation).reply_size)),                   \
                     RESULT_OK)

/* Whether `call` costs about the same with little unrelated data and with much. `grow` brings that
 * from one amount to another. */
bool is_flat(void (*grow)(int from, int to), void (*call)(void), int little, int much);

#endif
