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
static const struct record_table mailboxes = {"agent_mailboxes", (const struct record_column[]){
    COLUMN(workspace, "workspace_id", 0),
    COLUMN(address, "address", RECORD_NAMED),
    COLUMN(lane, "lane_id", 0),
    COLUMN(max_queued, "max_queued", RECORD_UNSET),
    COLUMN(dropped, "dropped", 0),
    {0},
}};
/* clang-format on */

void mailbox_read_ahead(struct txn *txn, int64_t workspace, const struct name_list *addresses)
{
    record_read_ahead_named(txn->store, &mailboxes, workspace, addresses);
}

struct store_ids mailbox_lanes_ahead(struct txn *txn, int64_t workspace,
                                     const struct name_list *addresses)
{
    struct store_ids lanes = {0};
    if (!record_pays_ahead(txn->store, addresses->count))
        return lanes;
    for (size_t i = 0; i < addresses->count; i++) {
        struct mailbox_row row = {0};
        record_get_named(txn->store, &mailboxes, workspace, addresses->at[i], txn->arena, &row);
        *ARENA_PUSH(txn->arena, &lanes) = row.lane;
    }
    return lanes;
}

bool mailbox_find(struct txn *txn, int64_t workspace, const char *address, struct mailbox *mailbox)
{
    const struct memo_key key = {MEMO_MAILBOX, workspace, bytes_of(address)};
    const struct mailbox *known = memo_get(&txn->memo, key);
    if (known) {
        *mailbox = *known;
        return true;
    }
    struct mailbox_row row;
    if (!record_get_named(txn->store, &mailboxes, workspace, address, txn->arena, &row))
        return false;
    mailbox->configured = row.max_queued >= 0;
    mailbox->max_queued = mailbox->configured ? row.max_queued : txn->settings->mailbox_max_queued;
    mailbox->dropped = row.dropped;
    mailbox->lane = lane_get(txn, row.lane);
    *(struct mailbox *)memo_add(&txn->memo, key, sizeof *mailbox) = *mailbox;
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
    store_run(txn->store, &sql_mailbox_count_drop, ARGS(ADDRESS_ARGS(workspace, address)));
    memo_forget(&txn->memo, MEMO_MAILBOX);
    txn->changes.of[COUNTER_DROPPED]++;
}

void mailbox_set_ceiling(struct txn *txn, int64_t workspace, const char *address,
                         int64_t max_queued)
{
    mailbox_open(txn, workspace, address);
    store_run(txn->store, &sql_mailbox_set_ceiling,
              ARGS(ADDRESS_ARGS(workspace, address), ARG_INT("max_queued", max_queued)));
    memo_forget(&txn->memo, MEMO_MAILBOX);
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
    memo_forget(&txn->memo, MEMO_MAILBOX);
    lane_delete(txn, lane);
    return true;
}
