#include "store/postgresql/dialect.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* Whole words, and the first that fits is taken. */
static const struct {
    const char *sqlite, *postgresql;
} spellings[] = {
    {"INTEGER", "bigint"}, {"TEXT", "text COLLATE \"C\""},
    {"BLOB", "bytea"},     {"STRICT, WITHOUT ROWID", ""},
    {"STRICT", ""},        {"OR FAIL", ""},
};

/* What goes around the operand of a CAST that ends so. Any other CAST is the same in both. */
static const struct {
    const char *end, *before, *after;
} casts[] = {
    {"AS BLOB)", "convert_to(CAST(", "AS text), 'UTF8')"},
    {"AS TEXT)", "(CAST(", "AS text) COLLATE \"C\")"},
};

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the word, quotation or comment that `text` begins with, or else 1. */
static size_t token_size(const char *text)
{
    if (begins(text, "--"))
        return strcspn(text, "\n");
    const char *quote = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;
    const size_t size = quote ? (size_t)(quote + 1 - text) : strspn(text, letters);
    return size > 0 ? size : 1;
}

/* Just past the parenthesis that closes the one before `text`, or else at the end. */
static const char *past_closing(const char *text)
{
    for (int depth = 1; depth > 0 && *text; text += token_size(text))
        depth += (*text == '(') - (*text == ')');
    return text;
}

struct translation {
    struct arena *arena;
    const char *rest;
    struct buffer sql;
    struct dialect_statement statement;
};

static bool take(struct translation *work, const char *start)
{
    const bool fits = begins(work->rest, start);
    work->rest += fits ? strlen(start) : 0;
    return fits;
}

static struct bytes take_word(struct translation *work)
{
    const struct bytes word = {work->rest, strspn(work->rest, letters)};
    work->rest += word.size;
    return word;
}

/* After the colon. */
static void add_named_parameter(struct translation *work)
{
    struct name_list *names = &work->statement.parameters;
    const struct bytes word = take_word(work);
    const char *name = arena_printf(work->arena, ":%.*s", (int)word.size, word.data);
    size_t index = 0;
    while (index < names->count && strcmp(names->at[index], name) != 0)
        index++;
    if (index == names->count)
        *ARENA_PUSH(work->arena, names) = name;
    buffer_printf(&work->sql, "$%zu", index + 1);
}

/* After the question mark. */
static void add_numbered_parameter(struct translation *work)
{
    struct name_list *names = &work->statement.parameters;
    const struct bytes digits = take_word(work);
    const size_t number = digits.size > 0 ? strtoul(digits.data, NULL, 10) : names->count + 1;
    while (names->count < number)
        *ARENA_PUSH(work->arena, names) = "";
    buffer_printf(&work->sql, "$%zu", number);
}

/* False if what comes next is the same in both. */
static bool respell(struct translation *work)
{
    static const char list[] = "IN (:";

    const char *name = begins(work->rest, list) ? work->rest + strlen(list) : NULL;
    if (name && name[strspn(name, letters)] == ')') {
        work->rest = name;
        buffer_add_text(&work->sql, "= ANY (");
        add_named_parameter(work);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *words = spellings[i].sqlite;
        if (begins(work->rest, words) && strspn(work->rest + strlen(words), letters) == 0) {
            work->rest += strlen(words);
            buffer_add_text(&work->sql, spellings[i].postgresql);
            return true;
        }
    }
    return false;
}

static void add_token(struct translation *work)
{
    const struct bytes token = {work->rest, token_size(work->rest)};
    work->rest += token.size;
    if (bytes_equal(token, bytes_of("INSERT")) || bytes_equal(token, bytes_of("UPDATE")) ||
        bytes_equal(token, bytes_of("DELETE")))
        work->statement.writes = true;
    work->statement.has_rows |= bytes_equal(token, bytes_of("RETURNING"));
    buffer_add(&work->sql, token);
}

/* False unless what comes next is one of `casts`. */
static bool open_cast(struct translation *work)
{
    if (!begins(work->rest, "CAST("))
        return false;
    const char *operand = work->rest + strlen("CAST("), *end = past_closing(operand);
    for (size_t i = 0; i < COUNT_OF(casts); i++) {
        const size_t size = strlen(casts[i].end);
        if ((size_t)(end - operand) > size && begins(end - size, casts[i].end)) {
            work->rest = operand;
            buffer_add_text(&work->sql, casts[i].before);
            return true;
        }
    }
    return false;
}

static bool close_cast(struct translation *work)
{
    for (size_t i = 0; i < COUNT_OF(casts); i++) {
        if (take(work, casts[i].end)) {
            buffer_add_text(&work->sql, casts[i].after);
            return true;
        }
    }
    return false;
}

static void add_next(struct translation *work)
{
    if (take(work, "::"))
        buffer_add_text(&work->sql, "::");
    else if (take(work, ":"))
        add_named_parameter(work);
    else if (take(work, "?"))
        add_numbered_parameter(work);
    else if (!open_cast(work) && !close_cast(work) && !respell(work))
        add_token(work);
}

struct dialect_statement dialect_translate(struct arena *arena, const char *text)
{
    struct translation work = {.arena = arena, .rest = text};
    while (*work.rest)
        add_next(&work);
    work.statement.text = arena_copy(arena, buffer_bytes(&work.sql)).data;
    work.statement.has_rows |= !work.statement.writes;
    buffer_free(&work.sql);
    return work.statement;
}

struct name_list dialect_split(struct arena *arena, const char *script)
{
    struct name_list statements = {0};
    struct buffer sql = {0};
    for (const char *at = script; *at;) {
        const struct bytes token = {at, token_size(at)};
        at += token.size;
        if (*token.data != ';' && !begins(token.data, "--"))
            buffer_add(&sql, token);
        const struct bytes whole = bytes_trim(buffer_bytes(&sql));
        if ((*token.data == ';' || !*at) && whole.size > 0) {
            const char *text = arena_copy(arena, whole).data;
            *ARENA_PUSH(arena, &statements) = text;
            sql.size = 0;
        }
    }
    buffer_free(&sql);
    return statements;
}
