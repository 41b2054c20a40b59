/* Takes the place of this folder in a build without libpq. */
#include "store/notices.h"
#include "store/postgresql/postgresql.h"
#include "store/postgresql/url.h"
#include "store/transfer.h"

static const char absent[] = "this build has no PostgreSQL driver; install libpq and build again";

const char *url_describe(const char *url, struct arena *arena)
{
    (void)url;
    (void)arena;
    return "postgresql://...";
}

const char *postgresql_prepare(const char *url, struct arena *arena)
{
    (void)url;
    (void)arena;
    return absent;
}

struct store *postgresql_open(const char *url, int64_t patience, struct arena *arena,
                              const char **problem)
{
    (void)patience;
    *problem = postgresql_prepare(url, arena);
    return NULL;
}

const char *notices_exchange(const char *url, const struct notices_party *party,
                             struct arena *arena)
{
    (void)party;
    return postgresql_prepare(url, arena);
}

bool url_has_password(const char *url)
{
    (void)url;
    return false;
}

enum transfer_outcome transfer_run(struct transfer *transfer, struct arena *arena)
{
    transfer->problem = postgresql_prepare(transfer->url, arena);
    return TRANSFER_FAILED;
}
