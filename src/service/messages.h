/* Reading and cancelling messages. Nothing here takes a lease. */
#ifndef RESTANTE_SERVICE_MESSAGES_H
#define RESTANTE_SERVICE_MESSAGES_H

#include "service/items.h"

struct messages_query {
    const char *address; /* NULL for all of the caller's */
    struct items_query items;
};

extern const struct service messages_get;    /* items_request -> items_view */
extern const struct service messages_list;   /* messages_query -> items_page */
extern const struct service messages_cancel; /* items_request -> call_nothing */

#endif
