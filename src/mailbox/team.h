/* Who is in which team. fanout.h gets a team's mail to them. */
#ifndef RESTANTE_MAILBOX_TEAM_H
#define RESTANTE_MAILBOX_TEAM_H

#include "ledger/txn.h"

/* Stored as numbers. */
enum team_fanout {
    TEAM_FANOUT_LIVE,
    TEAM_FANOUT_ALL,
};

struct team {
    int64_t workspace;
    const char *address;
    enum team_fanout fanout;
    struct name_list members; /* in order */
};

/* If there is none, `*team` is an empty one. */
bool team_find(struct txn *txn, int64_t workspace, const char *address, struct team *team);

bool team_exists(struct txn *txn, int64_t workspace, const char *address);

/* Some of them, in order. */
struct name_list team_members(struct txn *txn, int64_t workspace, const char *address,
                              const char *after, int64_t limit);

/* Whether the job has read as many members as one should. A page of teams then ends early. */
bool team_job_has_read_enough(const struct txn *txn);

/* The member that its mail last had to wait for, or NULL. It may have room by now. */
const char *team_full_member(struct txn *txn, int64_t workspace, const char *address);
void team_note_full_member(struct txn *txn, const struct team *team, const char *member);

/* Creates it, or replaces its mode and members. Repeats among them count once. */
void team_put(struct txn *txn, const struct team *team);
void team_delete(struct txn *txn, int64_t workspace, const char *address);

/* These do nothing if it is already so. */
void team_join(struct txn *txn, int64_t workspace, const char *address, const char *member);
void team_leave(struct txn *txn, int64_t workspace, const char *address, const char *member);

/* Addresses, in order. */
struct name_list team_list(struct txn *txn, int64_t workspace, const char *after, int64_t limit);
struct name_list team_list_of_member(struct txn *txn, int64_t workspace, const char *member);

/* The mail that a member's teams have yet to copy. */
struct team_mail {
    struct store_ids due; /* the lanes of those that have some due, in order of address */
    int64_t next_due;     /* the first time among the others, or 0 */
};

struct team_mail team_mail_of_member(struct txn *txn, int64_t workspace, const char *member);

/* As record_want(), for team_mail_of_member(). */
void team_want_member(struct txn *txn, int64_t workspace, const char *member);

#endif
