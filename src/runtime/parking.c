#include "runtime/parking.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/memory.h"

struct parking_owner {
    struct list link;
    int64_t root;
    int64_t taken;
};

void parking_init(struct parking *parking, int64_t wanted)
{
    /* A quarter of the descriptors stay free for requests that do not wait. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    const rlim_t possible = files.rlim_cur - files.rlim_cur / 4;
    parking->capacity = (rlim_t)wanted < possible ? wanted : (int64_t)possible;
    for (size_t i = 0; i < PARKING_BUCKETS; i++)
        list_init(&parking->owners[i]);
}

static struct parking_owner *owner_of(struct parking *parking, int64_t root)
{
    struct list *bucket = &parking->owners[(uint64_t)root % PARKING_BUCKETS];
    LIST_EACH (node, bucket) {
        struct parking_owner *known = CONTAINER_OF(node, struct parking_owner, link);
        if (known->root == root)
            return known;
    }
    struct parking_owner *owner = memory_new(sizeof *owner);
    owner->root = root;
    list_init(&owner->link);
    list_append(bucket, &owner->link);
    return owner;
}

struct parking_ticket parking_enter(struct parking *parking, int64_t root, size_t body_size)
{
    if (parking->taken >= parking->capacity)
        return (struct parking_ticket){0};
    struct parking_owner *owner = owner_of(parking, root);
    if (owner->taken > 0 && owner->taken >= parking->capacity * 3 / 4)
        return (struct parking_ticket){0};
    const int64_t places = 1 + (int64_t)(body_size / PARKING_BYTES_IN_A_PLACE);
    owner->taken += places;
    parking->taken += places;
    return (struct parking_ticket){owner, places};
}

void parking_leave(struct parking *parking, struct parking_ticket ticket)
{
    if (!ticket.owner)
        return;
    parking->taken -= ticket.places;
    ticket.owner->taken -= ticket.places;
    if (ticket.owner->taken > 0)
        return;
    list_remove(&ticket.owner->link);
    free(ticket.owner);
}
