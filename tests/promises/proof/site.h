/* A worker's rounds on a rig's store, with no server around it. */
#ifndef RESTANTE_PROOF_SITE_H
#define RESTANTE_PROOF_SITE_H

#include "promises/proof/rig.h"
#include "runtime/runtime.h"

enum {
    SITE_JOBS = 100
};

extern struct site {
    struct rig rig;
    struct id_text agent; /* whose jobs are added */
    int64_t workspace;    /* and its workspace */
    atomic_bool writes_failing;
    struct runtime *runtime;
    struct job jobs[SITE_JOBS];
    size_t job_count;
} site;

void site_open(const char *store);

/* A cmocka teardown, which also checks the store. */
int site_close(void **state);

/* Returns the reply, which is filled in by site_run() and lasts until site_release(). */
void *site_add(const struct operation *operation, const void *request);

/* Every job must succeed. Returns the number of rounds, which on a slow machine may be several. */
int site_run(void);
int site_run_any(void); /* the same, if some may be refused */
void site_release(void);

#endif
