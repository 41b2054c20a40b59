#include "store/postgresql/early.h"

#include <stdlib.h>

#include "base/memory.h"

static struct buffer arguments_of(const struct pipeline_command *command)
{
    struct buffer all = {0};
    for (int i = 0; i < command->count; i++) {
        const int size = command->values[i] ? command->sizes[i] : -1;
        buffer_add(&all, (struct bytes){(const char *)&size, sizeof size});
        if (size > 0)
            buffer_add(&all, (struct bytes){command->values[i], (size_t)size});
    }
    return all;
}

struct early *early_add(struct early **list, const struct pipeline_command *command)
{
    struct early *early = memory_new(sizeof *early);
    *early = (struct early){command, arguments_of(command), .next = *list};
    return *list = early;
}

struct early *early_find(struct early *list, const struct pipeline_command *command)
{
    while (list && list->command != command)
        list = list->next;
    if (!list)
        return NULL;
    struct buffer arguments = arguments_of(command);
    while (list && (list->command != command ||
                    !bytes_equal(buffer_bytes(&list->arguments), buffer_bytes(&arguments))))
        list = list->next;
    buffer_free(&arguments);
    return list;
}

void early_void_all(struct early *list)
{
    for (; list; list = list->next)
        list->command = NULL;
}

void early_sweep(struct early **list)
{
    for (struct early *early; (early = *list);) {
        if (early->command) {
            list = &early->next;
            continue;
        }
        *list = early->next;
        PQclear(early->result);
        buffer_free(&early->arguments);
        free(early);
    }
}
