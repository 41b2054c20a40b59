/* SQLite has no call for a checkpoint of limited size. But it copies nothing past the oldest
 * reader's mark, so a step poses as a reader. The layout and the locks are those of "The WAL-Index
 * Header" in https://www.sqlite.org/walformat.html, and a step is taken only if the index
 * says that it has that version. */
#include "store/sqlite/checkpoint.h"

#include "base/log.h"

enum {
    KNOWN_VERSION = 3007000,
    REGION_BYTES = 32 << 10,
    READERS = 5, /* of which the first is for those that do not use the log */
    FIRST_READER_LOCK = 3,

    /* In a large store each busy mailbox has pages of its own, which a longer log copies less
     * often. A share of the store fits the disk's reserve, which is a share of the disk. */
    FEWEST_LOG_PAGES = 3500,
    MOST_LOG_PAGES = 14000,
    STORE_BYTES_FOR_A_LOG_PAGE = 10 * 4096,
};

#define UNUSED_MARK UINT32_MAX

struct log_index {
    uint32_t version;
    uint32_t before_length[3];
    uint32_t length; /* like all of these, in frames */
    uint32_t rest_of_headers[19];
    uint32_t copied;
    uint32_t marks[READERS];
};

static sqlite3_file *main_file(sqlite3 *db)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

/* A log that starts again is cut to the limit. Up to it, overwriting is cheaper than growing. */
void checkpoint_plan(struct connection *own)
{
    sqlite3_file *file = main_file(own->db);
    sqlite3_int64 bytes = 0;
    file->pMethods->xFileSize(file, &bytes);
    const int64_t pages = bytes / STORE_BYTES_FOR_A_LOG_PAGE;
    own->log_pages = pages < FEWEST_LOG_PAGES ? FEWEST_LOG_PAGES
                     : pages > MOST_LOG_PAGES ? MOST_LOG_PAGES
                                              : (int)pages;
    const char *limit = own->log_pages < MOST_LOG_PAGES / 2
                            ? "PRAGMA journal_size_limit = 33554432"
                            : "PRAGMA journal_size_limit = 67108864";
    if (sqlite3_exec(own->db, limit, NULL, NULL, NULL) != SQLITE_OK)
        log_warning("cannot set the log's size limit: %s", sqlite3_errmsg(own->db));
}

static bool set_lock(sqlite3_file *file, int reader, int action)
{
    return file->pMethods->xShmLock(file, FIRST_READER_LOCK + reader, 1,
                                    action | SQLITE_SHM_EXCLUSIVE) == SQLITE_OK;
}

/* 0 if readers have them all. */
static int take_mark(sqlite3_file *file)
{
    int reader = READERS - 1;
    while (reader > 0 && !set_lock(file, reader, SQLITE_SHM_LOCK))
        reader--;
    return reader;
}

/* A connection cannot checkpoint inside its own transaction, hence the second one. */
static void copy(struct connection *own)
{
    struct arena arena = {0};
    const char *problem = NULL;
    if (!own->checkpointer)
        own->checkpointer = connection_open(own->path, false, &arena, &problem);
    if (own->checkpointer) {
        const int code = sqlite3_wal_checkpoint_v2(own->checkpointer, "main",
                                                   SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
        if (code != SQLITE_OK && code != SQLITE_BUSY)
            problem = connection_problem(own->checkpointer, &arena);
    }
    if (problem)
        log_warning("cannot checkpoint: %s", problem);
    arena_free(&arena);
}

/* SQLite syncs only when it reaches the end of the log, and would leave all the waiting to the last
 * step. After a failed sync the pages may be gone, so they count as not copied. */
static bool sync_step(struct connection *own, volatile struct log_index *index, uint32_t start)
{
    sqlite3_file *file = main_file(own->checkpointer);
    const int code = file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
    if (code != SQLITE_OK) {
        index->copied = start;
        log_warning("cannot checkpoint: %s", sqlite3_errstr(code));
    }
    return code == SQLITE_OK;
}

bool checkpoint_step(struct connection *own)
{
    sqlite3_file *file = main_file(own->db);
    volatile void *region = NULL;
    const bool mapped = file->pMethods->xShmMap(file, 0, REGION_BYTES, false, &region) == SQLITE_OK;
    volatile struct log_index *index = region;
    if (!mapped || !index || index->version != KNOWN_VERSION ||
        index->length <= index->copied + CHECKPOINT_STEP_PAGES) {
        copy(own);
        return false;
    }
    const uint32_t start = index->copied;
    const int reader = take_mark(file);
    if (!reader)
        return true;
    index->marks[reader] = start + CHECKPOINT_STEP_PAGES;
    copy(own);
    index->marks[reader] = UNUSED_MARK;
    set_lock(file, reader, SQLITE_SHM_UNLOCK);
    return index->copied > start && sync_step(own, index, start);
}
