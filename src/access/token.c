#include "access/token.h"

#include <sodium.h>

#include "access/token.sql.h"
#include "base/clock.h"

const char *const token_role_names[] = {"eddi-admin", "agent", "viewer", NULL};

/* A secret is 128 random bits, so a fast unsalted hash gives nothing away. */
static struct bytes hash_of(struct arena *arena, struct bytes secret)
{
    uint8_t *hash = arena_new(arena, crypto_generichash_BYTES);
    crypto_generichash(hash, crypto_generichash_BYTES, (const uint8_t *)secret.data, secret.size,
                       NULL, 0);
    return (struct bytes){(const char *)hash, crypto_generichash_BYTES};
}

static bool load(struct txn *txn, const struct store_sql *sql, const struct store_arg *args,
                 struct token *token)
{
    struct store *row = txn->store;
    if (!store_first(row, sql, args))
        return false;
    token->id = store_int(row);
    struct arena *arena = txn->memo.arena;
    token->name = store_bytes(row, arena);
    token->role = (enum token_role)store_int(row);
    token->workspace = store_int(row);
    token->addresses = name_list_split(arena, store_text(row, arena));
    token->queues = name_list_split(arena, store_text(row, arena));
    token->may_answer = store_int(row);
    token->parent = store_int(row);
    token->root = store_int(row);
    token->created_at = store_int(row);
    token->ends_at = store_int(row);
    token->revoked = store_int(row);
    return true;
}

bool token_get(struct txn *txn, int64_t id, struct token *token)
{
    return load(txn, &sql_token_get, ARGS(ARG_INT("id", id)), token);
}

bool token_find(struct txn *txn, struct bytes secret, struct token *token)
{
    const struct memo_key key = {MEMO_TOKEN, .name = hash_of(txn->arena, secret)};
    const struct token *known = memo_get(&txn->memo, key);
    if (known) {
        *token = *known;
        return true;
    }
    if (!load(txn, &sql_token_find, ARGS(ARG_BYTES("hash", key.name)), token))
        return false;
    *(struct token *)memo_add(&txn->memo, key, sizeof *token) = *token;
    return true;
}

bool token_is_alive(const struct token *token, int64_t now)
{
    return !token->revoked && (token->ends_at == 0 || token->ends_at > now);
}

struct id_text token_issue(struct txn *txn, struct token *token, const struct token *parent)
{
    token->id = txn_next(txn, COUNTER_LAST_TOKEN);
    token->created_at = txn->now;
    token->root = token->id;
    if (parent) {
        token->parent = parent->id;
        token->root = parent->root;
        token->workspace = parent->workspace;
        token->ends_at = clock_earlier(token->ends_at, parent->ends_at);
    }
    const struct id_text secret = id_random_text(token->role == TOKEN_INVITE ? "inv_" : "rst_");
    store_run(txn->store, &sql_token_insert,
              ARGS(ARG_INT("id", token->id),
                   ARG_BYTES("hash", hash_of(txn->arena, bytes_of(secret.text))),
                   ARG_BYTES("name", token->name), ARG_INT("role", token->role),
                   ARG_INT("workspace", token->workspace),
                   ARG_TEXT("addresses", name_list_join(txn->arena, &token->addresses)),
                   ARG_TEXT("queues", name_list_join(txn->arena, &token->queues)),
                   ARG_INT("may_answer", token->may_answer), ARG_NONZERO("parent", token->parent),
                   ARG_INT("root", token->root), ARG_INT("now", txn->now),
                   ARG_NONZERO("ends_at", token->ends_at)));
    return secret;
}

void token_revoke(struct txn *txn, int64_t id)
{
    memo_forget(&txn->memo, MEMO_TOKEN);
    store_run(txn->store, &sql_token_revoke, ARGS(ARG_INT("id", id), ARG_INT("now", txn->now)));
}

struct store_ids token_list(struct txn *txn, int64_t after, int64_t limit)
{
    return store_ids(txn->store, txn->arena, &sql_token_list,
                     ARGS(ARG_INT("after", after), ARG_INT("invite", TOKEN_INVITE),
                          ARG_INT("now", txn->now), ARG_INT("limit", limit)));
}

int64_t token_purge(struct txn *txn, int64_t workspace, int64_t before, int64_t limit)
{
    return store_run(
        txn->store, &sql_token_purge,
        ARGS(ARG_INT("workspace", workspace), ARG_INT("before", before), ARG_INT("limit", limit)));
}
