#include "runtime/audience.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum topic_kind {
    TOPIC_EVERYTHING,
    TOPIC_ADDRESS,
    TOPIC_QUEUE,
    TOPIC_CONVERSATION,
};

struct topic_key {
    int64_t workspace;
    enum topic_kind kind;
    bool is_prefix;
    struct bytes name;
};

struct topic {
    struct topic_key key;
    struct list seats;
    char name[];
};

struct audience_seat {
    struct list link;
    struct topic *topic;
    struct audience_member *member;
};

static int compare(const void *left, const void *right)
{
    const struct topic_key *a = left, *b = right;
    if (a->workspace != b->workspace)
        return a->workspace < b->workspace ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->is_prefix != b->is_prefix)
        return a->is_prefix ? -1 : 1;
    if (a->name.size != b->name.size)
        return a->name.size < b->name.size ? -1 : 1;
    return memcmp(a->name.data, b->name.data, a->name.size);
}

static struct topic *find(const struct audience *audience, struct topic_key key)
{
    struct topic *const *found = tfind(&key, &audience->topics, compare);
    return found ? *found : NULL;
}

static void take_seat(struct audience *audience, struct audience_member *member,
                      struct topic_key key)
{
    struct topic *topic = find(audience, key);
    if (!topic) {
        topic = memory_new(sizeof *topic + key.name.size);
        topic->key = key;
        topic->key.name.data = memcpy(topic->name, key.name.data, key.name.size);
        list_init(&topic->seats);
        memory_checked(tsearch(topic, &audience->topics, compare));
        audience->prefixes_of_length[key.name.size] += key.is_prefix;
    }
    struct audience_seat *seat = &member->seats[member->seat_count++];
    *seat = (struct audience_seat){.topic = topic, .member = member};
    list_init(&seat->link);
    list_append(&topic->seats, &seat->link);
}

static void take_seats(struct audience *audience, struct audience_member *member, int64_t workspace,
                       enum topic_kind kind, const struct name_list *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->at[i];
        const size_t length = kind == TOPIC_CONVERSATION ? strlen(name) : strcspn(name, "*");
        take_seat(audience, member,
                  (struct topic_key){workspace, kind, name[length] == '*', {name, length}});
    }
}

void audience_join(struct audience *audience, struct audience_member *member,
                   const struct view_scope *scope, struct arena *arena)
{
    const struct token *token = &scope->token;
    const int64_t workspace = scope->workspace;
    member->seats = arena_new(arena, (1 + token_count_names(token)) * sizeof *member->seats);
    if (scope->everything) {
        take_seat(audience, member,
                  (struct topic_key){workspace, TOPIC_EVERYTHING, .name = {"", 0}});
    } else if (token->conversation_prefix) {
        take_seat(audience, member,
                  (struct topic_key){workspace, TOPIC_CONVERSATION, true,
                                     bytes_of(token->conversation_prefix)});
    } else if (token->role == TOKEN_CLIENT) {
        take_seats(audience, member, workspace, TOPIC_CONVERSATION, &token->conversations);
    } else {
        take_seats(audience, member, workspace, TOPIC_ADDRESS, &token->addresses);
        take_seats(audience, member, workspace, TOPIC_QUEUE, &token->queues);
    }
}

void audience_leave(struct audience *audience, struct audience_member *member)
{
    while (member->seat_count > 0) {
        struct audience_seat *seat = &member->seats[--member->seat_count];
        struct topic *topic = seat->topic;
        list_remove(&seat->link);
        if (!list_empty(&topic->seats))
            continue;
        audience->prefixes_of_length[topic->key.name.size] -= topic->key.is_prefix;
        tdelete(topic, &audience->topics, compare);
        free(topic);
    }
}

struct search {
    const struct audience *audience;
    struct arena arena;
    const struct event *event;
    struct audience_member *found;
};

static void note_topic(struct search *search, struct topic_key key)
{
    const struct topic *topic = find(search->audience, key);
    if (!topic)
        return;
    LIST_EACH (node, &topic->seats) {
        struct audience_member *member = CONTAINER_OF(node, struct audience_seat, link)->member;
        const size_t count = member->found.count;
        if (count == 0) {
            member->next_found = search->found;
            search->found = member;
        }
        if (count == 0 || member->found.at[count - 1] != search->event)
            /* NOLINTNEXTLINE(bugprone-sizeof-expression): its elements are pointers */
            *ARENA_PUSH(&search->arena, &member->found) = search->event;
    }
}

static void note_name(struct search *search, enum topic_kind kind, const char *name)
{
    if (!name)
        return;
    const int64_t workspace = search->event->workspace;
    const size_t size = strnlen(name, BOUNDS_FOREIGN_ID_BYTES);
    note_topic(search, (struct topic_key){workspace, kind, false, {name, size}});
    for (size_t length = 0; length <= size; length++) {
        if (search->audience->prefixes_of_length[length] > 0)
            note_topic(search, (struct topic_key){workspace, kind, true, {name, length}});
    }
}

static void note_event(struct search *search, const struct event *event)
{
    search->event = event;
    note_topic(search, (struct topic_key){event->workspace, TOPIC_EVERYTHING, .name = {"", 0}});
    note_name(search, event->queue ? TOPIC_CONVERSATION : TOPIC_ADDRESS, event->lane);
    if (event->queue)
        note_name(search, TOPIC_QUEUE, event->queue);
    else
        note_name(search, TOPIC_ADDRESS, event->sender);
}

void audience_spread(struct audience *audience, const struct view_page *page)
{
    if (!audience->topics)
        return;
    struct search search = {.audience = audience};
    for (size_t i = 0; i < page->events.count; i++) {
        if (event_is_public(page->events.at[i].type))
            note_event(&search, &page->events.at[i]);
    }
    struct view_page own = *page;
    own.events.at = arena_new(&search.arena, page->events.count * sizeof *own.events.at);
    for (struct audience_member *member = search.found; member; member = member->next_found) {
        own.events.count = member->found.count;
        for (size_t i = 0; i < own.events.count; i++)
            own.events.at[i] = *member->found.at[i];
        member->found.at = NULL;
        member->found.count = 0;
        member->on_page(member, &own);
    }
    arena_free(&search.arena);
}
