#include "mailbox/mailbox.h"

#include <inttypes.h>

#include "mailbox/mailbox.sql.h"
#include "queue/listing.h"
#include "queue/move.h"
#include "queue/overdue.h"
#include "store/record.h"

enum {
    MOST_CANCELLED_AT_ONCE = 250
};

#define ADDRESS_ARGS(workspace, address) \
    ARG_INT("workspace", workspace), ARG_TEXT("address", address)

struct mailbox_row {
    int64_t workspace;
    const char *address;
    int64_t lane, max_queued, dropped;
};

/* clang-format off */
#define COLUMN(member, name, options) RECORD_COLUMN(mailbox_row, member, name, options)
static const struct record_table mailboxes = RECORD_TABLE(mailbox_row, "agent_mailboxes", RECORD_ROWS,
    COLUMN(workspace, "workspace_id", 0),
    COLUMN(address, "address", RECORD_NAMED),
    COLUMN(lane, "lane_id", 0),
    COLUMN(max_queued, "max_queued", RECORD_UNSET),
    COLUMN(dropped, "dropped", 0),
);
/* clang-format on */

void mailbox_want(struct txn *txn, int64_t workspace, const char *address, struct bytes key)
{
    const struct mailbox_row *row =
        record_want(txn->store, &mailboxes, RECORD_NAME(workspace, address));
    if (!row)
        return;
    lane_want(txn, row->lane);
    item_want_key(txn, row->lane, key);
}

void mailbox_want_delivery(struct txn *txn, int64_t workspace, const char *address)
{
    const struct mailbox_row *row =
        record_want(txn->store, &mailboxes, RECORD_NAME(workspace, address));
    if (row)
        item_want_delivery(txn, lane_want_first(txn, row->lane));
}

static struct mailbox_row *row_of(struct txn *txn, int64_t workspace, const char *address)
{
    return record_get(txn->store, &mailboxes, RECORD_NAME(workspace, address));
}

bool mailbox_find(struct txn *txn, int64_t workspace, const char *address, struct mailbox *mailbox)
{
    const struct mailbox_row *row = row_of(txn, workspace, address);
    if (!row)
        return false;
    mailbox->configured = row->max_queued >= 0;
    mailbox->max_queued = mailbox->configured ? row->max_queued : txn->settings->mailbox_max_queued;
    mailbox->dropped = row->dropped;
    mailbox->lane = lane_get(txn, row->lane);
    return true;
}

struct mailbox mailbox_open(struct txn *txn, int64_t workspace, const char *address)
{
    struct mailbox mailbox = {.max_queued = txn->settings->mailbox_max_queued};
    if (mailbox_find(txn, workspace, address, &mailbox))
        return mailbox;
    mailbox.lane = lane_create(txn, workspace, address, false);
    record_insert(txn->store, &mailboxes,
                  &(struct mailbox_row){workspace, address, mailbox.lane->id, .max_queued = -1});
    return mailbox;
}

bool mailbox_has_room(struct txn *txn, const struct mailbox *mailbox)
{
    struct lane *lane = mailbox->lane;
    if (lane->queued + lane->leased < mailbox->max_queued)
        return true;
    overdue_lane(txn, lane);
    overdue_expire_in_lane(txn, lane, mailbox->max_queued);
    return lane->queued < mailbox->max_queued;
}

int64_t mailbox_due_at(struct txn *txn, const struct lane *lane)
{
    if (store_first(txn->store, &sql_mailbox_has_untimed,
                    ARGS(ARG_INT("lane", lane->id), ARG_INT("now", txn->now))))
        return txn->now;
    return store_number(
        txn->store, &sql_mailbox_first_timed,
        ARGS(ARG_INT("lane", lane->id), ARG_INT("now", txn->now), ARG_INT("queued", ITEM_QUEUED)));
}

void mailbox_count_drop(struct txn *txn, int64_t workspace, const char *address)
{
    struct mailbox_row *row = row_of(txn, workspace, address);
    if (row) {
        row->dropped++;
        record_change(txn->store, row);
    }
    txn->changes.of[COUNTER_DROPPED]++;
}

void mailbox_set_ceiling(struct txn *txn, int64_t workspace, const char *address,
                         int64_t max_queued)
{
    mailbox_open(txn, workspace, address);
    struct mailbox_row *row = row_of(txn, workspace, address);
    if (!row)
        return;
    row->max_queued = max_queued < 0 ? -1 : max_queued;
    record_change(txn->store, row);
    const char *detail = max_queued < 0 ? "default ceiling"
                                        : arena_printf(txn->arena, "ceiling %" PRId64, max_queued);
    event_append(txn, (struct event){.workspace = workspace,
                                     .type = EVENT_ADMIN_MAILBOX_CHANGED,
                                     .lane = address,
                                     .detail = detail});
}

int64_t mailbox_cancel(struct txn *txn, const struct lane *lane, struct mailbox_cancelling *which)
{
    struct listing listing = {
        .states = which->states, .after = which->cursor, .limit = MOST_CANCELLED_AT_ONCE};
    listing_add_lane(txn, &listing, lane->id);
    size_t seen = 0;
    int64_t count = 0;
    for (struct item item; seen < listing.ids.count && listing.ids.at[seen] <= which->through &&
                           item_get(txn, listing.ids.at[seen], &item);
         seen++) {
        which->cursor = item.id;
        if (item.last_event > which->as_of)
            continue;
        move_item(txn, &item, MOVE_CANCEL, 0);
        count++;
    }
    if (seen == MOST_CANCELLED_AT_ONCE)
        txn->unfinished = true;
    return count;
}

struct name_list mailbox_list(struct txn *txn, int64_t workspace, const char *prefix,
                              const char *after, int64_t limit)
{
    const struct name_range range = name_range(txn->arena, prefix, after);
    return store_names(txn->store, txn->arena, &sql_mailbox_list,
                       ARGS(ARG_INT("workspace", workspace), ARG_TEXT("from", range.from),
                            ARG_TEXT("to", range.to), ARG_INT("limit", limit)));
}

bool mailbox_delete_if_plain(struct txn *txn, const struct lane *lane)
{
    if (!store_change(txn->store, &sql_mailbox_delete_if_plain,
                      ARGS(ADDRESS_ARGS(lane->workspace, lane->name))))
        return false;
    lane_delete(txn, lane);
    return true;
}
