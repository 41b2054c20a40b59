#include "store/driver.h"

#include <stdio.h>

void driver_fail(struct store *store, const char *problem, const char *doing)
{
    if (store->state != TRANSACTION_FAILED)
        snprintf(store->problem, sizeof store->problem, "%s, in %s", problem, doing);
    store->state = TRANSACTION_FAILED;
}
