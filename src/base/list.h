/* A circular, intrusive list. A head and a member are both a `struct list`. */
#ifndef RESTANTE_BASE_LIST_H
#define RESTANTE_BASE_LIST_H

#include <stdbool.h>

struct list {
    struct list *prev, *next;
};

static inline void list_init(struct list *node)
{
    node->prev = node->next = node;
}

/* For a head: it has no members. For a member: it is in no list. */
static inline bool list_empty(const struct list *node)
{
    return node->next == node;
}

/* Harmless on a member that is in no list. */
static inline void list_remove(struct list *node)
{
    node->prev->next = node->next;
    node->next->prev = node->prev;
    list_init(node);
}

/* Moves `node` to the end of `head`, out of any list that it was in. */
static inline void list_append(struct list *head, struct list *node)
{
    list_remove(node);
    node->prev = head->prev;
    node->next = head;
    head->prev->next = node;
    head->prev = node;
}

/* The body may remove `node`, but no other member. */
#define LIST_EACH(node, head)                                                           \
    for (struct list * (node) = (head)->next, *after_ = (node)->next; (node) != (head); \
         (node) = after_, after_ = (node)->next)

#endif
