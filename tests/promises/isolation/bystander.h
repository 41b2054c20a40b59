/* A workspace that minds its own business while another loads the stack: on a thread of its own it
 * makes small sends and waiting receives. Meanwhile each worker may map only 512 MiB, except under
 * a sanitizer. */
#ifndef RESTANTE_ISOLATION_BYSTANDER_H
#define RESTANTE_ISOLATION_BYSTANDER_H

#include "support/api.h"

struct bystander;

/* Returns once it has made a first round. It uses scratch memory, so do not reset that. */
struct bystander *bystander_start(const struct stack *stack);

/* Returns once it has made a whole round that began after the call. */
void bystander_await_round(struct bystander *bystander);

/* Fails the test if it has had any error, or if a worker has been replaced. */
void bystander_finish(struct bystander *bystander);

/* List each test with this, which also stops the bystander of a test that has failed. */
#define BYSTANDER_TEST(test) cmocka_unit_test_teardown(test, bystander_end_test)

int bystander_end_test(void **state);

#endif
