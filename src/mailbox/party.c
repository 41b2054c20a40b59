#include "mailbox/party.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mailbox/party.sql.h"

struct sighting {
    int64_t question, item;
};

struct sightings {
    struct sighting *at;
    size_t count;
};

/* No address starts so. */
static const char *party_of_token(struct txn *txn, int64_t token)
{
    return arena_printf(txn->arena, "#%" PRId64, token);
}

static void add(struct txn *txn, const struct item *question, const char *party)
{
    store_run(txn->store, &sql_party_insert,
              ARGS(ARG_INT("question", item_original(question)), ARG_TEXT("party", party),
                   ARG_INT("item", question->id)));
}

void party_add(struct txn *txn, const struct item *question)
{
    add(txn, question, question->lane->name);
    if (!question->origin)
        add(txn, question,
            question->sender ? question->sender : party_of_token(txn, question->token));
}

void party_remove_all(struct txn *txn, int64_t question)
{
    store_run(txn->store, &sql_party_delete, ARGS(ARG_INT("question", question)));
}

static void gather(struct txn *txn, const struct store_sql *sql, const struct store_arg *args,
                   struct sightings *found)
{
    STORE_EACH (txn->store, sql, args)
        *ARENA_PUSH(txn->arena, found) = (struct sighting){store_int(txn->store, "question_id"),
                                                           store_int(txn->store, "item_id")};
}

static void gather_pattern(struct txn *txn, int64_t workspace, const char *pattern, int64_t after,
                           int64_t limit, struct sightings *found)
{
    const size_t length = strcspn(pattern, "*");
    if (!pattern[length]) {
        gather(txn, &sql_party_questions,
               ARGS(ARG_INT("workspace", workspace), ARG_TEXT("party", pattern),
                    ARG_INT("after", after), ARG_INT("limit", limit)),
               found);
        return;
    }
    const struct name_range range =
        name_range(txn->arena, arena_copy(txn->arena, (struct bytes){pattern, length}).data, NULL);
    gather(txn, &sql_party_questions_in_range,
           ARGS(ARG_INT("workspace", workspace), ARG_TEXT("from", range.from),
                ARG_TEXT("to", range.to), ARG_INT("after", after), ARG_INT("limit", limit)),
           found);
}

/* An original comes before its copies. */
static int in_order(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    if (a->question != b->question)
        return a->question < b->question ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

struct store_ids party_list_questions(struct txn *txn, const struct token *token, int64_t after,
                                      int64_t limit)
{
    struct sightings found = {0};
    gather_pattern(txn, token->workspace, party_of_token(txn, token->id), after, limit, &found);
    for (size_t i = 0; i < token->addresses.count; i++)
        gather_pattern(txn, token->workspace, token->addresses.at[i], after, limit, &found);
    if (found.count > 0)
        qsort(found.at, found.count, sizeof *found.at, in_order);

    struct store_ids ids = {0};
    for (size_t i = 0; i < found.count && (int64_t)ids.count < limit; i++) {
        if (i == 0 || found.at[i].question != found.at[i - 1].question)
            *ARENA_PUSH(txn->arena, &ids) = found.at[i].item;
    }
    return ids;
}
