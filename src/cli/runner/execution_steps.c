#include "cli/runner/execution_steps.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/memory.h"
#include "cli/compose.h"
#include "cli/runner/execution_lease.h"
#include "cli/runner/execution_writes.h"
#include "cli/runner/usage.h"
#include "cli/terminal.h"
#include "client/pluck.h"

/* A program that has to wait is ended once it has been quiet and idle, so that calls which it makes
 * side by side are all submitted. One that it makes too late is submitted by its next run. */
#define QUIET INT64_C(50)
#define LONGEST_BUSY (2 * CLOCK_SECOND)

/* For a child's queue. Not for ever, since the parent may hold the runner that would make room. */
#define ROOM_PATIENCE CLOCK_MINUTE
#define THAW_CHECK CLOCK_SECOND

enum {
    MOST_NEWS = 64 /* at a time, so that the lease is seen to */
};

struct execution_caller {
    struct switchboard_line line;
    struct execution_caller *next;
    struct step_book_entry *step; /* that it runs or calls; may be NULL */
    bool is_direct, is_done;
    struct bytes result;            /* of a step that is being recorded */
    const struct outbox_fate *fate; /* that it waits for; may be NULL */
    struct bytes child;             /* the request, if it is a call */
    struct backoff room;
    int64_t retry_at; /* steady; 0 for never */
    struct arena arena;
};

static bool read_steps(struct execution *run)
{
    struct arena *arena = &run->arena;
    const char *path = arena_printf(arena, "/v1/turns/%s/steps?payloads=true&limit=%d", run->id,
                                    BOUNDS_PAGE_ITEMS);
    const char *after = NULL;
    do {
        const struct client_request request = {"GET", compose_query(arena, path, "after", after),
                                               .expects = "steps"};
        const struct client_reply reply = execution_lease_insist(run, request);
        if (reply.result != RESULT_OK) {
            terminal_note("%s: cannot read its steps: %s", run->id, reply.message);
            return false;
        }
        for (struct bytes rest = pluck_array(reply.json, "steps"), step;
             json_scan_element(&rest, &step);) {
            if (json_scan_find(step, "endedAt").data)
                step_book_add_recorded(&run->book, step);
        }
        after = pluck_text(arena, reply.json, "next");
    } while (after);
    return true;
}

bool execution_steps_start(struct execution *run)
{
    for (struct bytes rest = pluck_array(run->item, "steps"), step;
         json_scan_element(&rest, &step);)
        step_book_add_recorded(&run->book, step);
    return !pluck_is(run->item, "moreSteps", "true") || read_steps(run);
}

static void conclude(struct execution_caller *caller, json_object *reply)
{
    switchboard_say(&caller->line, reply);
    caller->is_done = true;
}

static void refuse(struct execution_caller *caller, enum result_exit status, const char *error)
{
    json_object *reply = json_out_object();
    json_out_text(reply, "error", error);
    json_out_int(reply, "status", status);
    conclude(caller, reply);
}

static void refuse_as_stopped(struct execution_caller *caller)
{
    refuse(caller, RESULT_EXIT_CONFLICT, "this run of the turn has been stopped");
}

/* The step around the caller, if there is one, cannot end in this run. */
static void hold_up(struct execution *run, struct execution_caller *caller)
{
    if (run->stop != EXECUTION_STOP_NONE && !run->steps.is_halted) {
        refuse_as_stopped(caller);
        return;
    }
    if (caller->step)
        caller->step->state = caller->step->whole->state = STEP_BOOK_WAITING;
    run->steps.is_held_up = true;
    json_object *reply = json_out_object();
    json_out_bool(reply, "waits", true);
    conclude(caller, reply);
}

/* A retry would fare the same. And an exit status alone could be ignored. */
static void fail_for_good(struct execution *run, struct execution_caller *caller, const char *fault)
{
    if (!run->steps.fault)
        run->steps.fault = arena_copy(&run->arena, bytes_of(fault)).data;
    hold_up(run, caller);
}

static void give_result(struct execution *run, struct execution_caller *caller, struct bytes result)
{
    json_object *reply = json_out_object();
    if (caller->is_direct)
        execution_writes_step_result(run, result);
    else
        json_out_raw(reply, "result", result);
    conclude(caller, reply);
}

static bool has_failed(const struct program *program)
{
    return program->exit_status != 0 || program->signal != 0;
}

static bool starts_no_more(const struct execution *run)
{
    return run->stop != EXECUTION_STOP_NONE || run->steps.suspension.data || run->steps.fault ||
           has_failed(&run->program);
}

/* Gives the caller its step. False if it has had its reply, as for one that is recorded. */
static bool reach(struct execution *run, struct execution_caller *caller, struct bytes request,
                  struct step_book_entry *outer)
{
    struct arena *arena = &caller->arena;
    const char *name = arena_printf(arena, "%s%s%s", outer ? outer->name : "", outer ? "/" : "",
                                    pluck_text(arena, request, "name"));
    struct step_book_entry *named = step_book_entry(&run->book, name);
    const bool overlaps = named->latest && named->latest->state != STEP_BOOK_OVER;
    struct step_book_entry *step = caller->step = step_book_use(&run->book, named);
    step->whole = outer ? outer->whole : step;
    if (overlaps) {
        /* They would be numbered as they happen to start, and could get each other's results. */
        fail_for_good(
            run, caller,
            arena_printf(
                arena, "two steps named '%s' ran side by side; give each a name of its own", name));
    } else if (strlen(step->name) > BOUNDS_NAME_BYTES) {
        fail_for_good(run, caller,
                      arena_printf(arena, "the step '%s' has a name of over %d bytes", step->name,
                                   BOUNDS_NAME_BYTES));
    } else if (step->is_recorded || step->has_recorded_part) {
        execution_writes_pass(run);
        if (step->is_recorded)
            give_result(run, caller, step->result);
    }
    return !caller->is_done;
}

static void begin_step(struct execution *run, struct execution_caller *caller, struct bytes request,
                       struct step_book_entry *outer)
{
    caller->is_direct = (ino_t)pluck_int(request, "stdout") == run->program.output_inode;
    if (!reach(run, caller, request, outer))
        return;
    if (!outer && starts_no_more(run)) {
        hold_up(run, caller);
        return;
    }
    struct step_book_entry *step = caller->step;
    json_object *reply = json_out_object();
    json_out_text(reply, "name", step->name);
    json_out_text(reply, "key", step_book_key(&caller->arena, run->item, step->name));
    json_out_bool(reply, "isDirect", caller->is_direct);
    switchboard_say(&caller->line, reply);
    caller->is_done = outer; /* of which it is only a part */
    step->state = outer ? STEP_BOOK_OVER : STEP_BOOK_RUNNING;
    step->started = clock_steady();
}

static void note_failure(struct execution *run, struct step_book_entry *step)
{
    step->state = STEP_BOOK_OVER;
    execution_writes_note_failure(run, step);
}

static void record_step(struct execution *run, struct execution_caller *caller, struct bytes result)
{
    const struct step_book_entry *step = caller->step;
    json_object *body = json_out_object();
    json_out_text(body, "name", step->name);
    json_out_raw(body, "result", result);
    json_out_raw(body, "usage", step->usage);
    compose_seconds(body, "durationSeconds", clock_steady() - step->started);
    caller->result = arena_copy(&caller->arena, result);
    execution_writes_advance(run);
    caller->fate =
        outbox_add(&run->outbox, OUTBOX_STEP, step->name, compose_json(&caller->arena, body));
}

static void end_step(struct execution *run, struct execution_caller *caller, struct bytes request)
{
    const struct bytes result = json_scan_find(request, "result");
    const char *fault = pluck_text(&caller->arena, request, "fault");
    /* Any other stop leads to a new run, which is not to go on from half a result. */
    const bool may_record =
        run->stop == EXECUTION_STOP_NONE || run->stop == EXECUTION_STOP_CANCELLED;
    if (caller->step->state == STEP_BOOK_WAITING || (result.data && !may_record)) {
        hold_up(run, caller);
    } else if (fault) {
        fail_for_good(run, caller, fault);
    } else if (result.data) {
        record_step(run, caller, result);
    } else {
        note_failure(run, caller->step);
        conclude(caller, json_out_object());
    }
}

/* The request that the caller made, with the step's name under `key`. */
static struct bytes named_request(struct arena *arena, const struct execution_caller *caller,
                                  const char *key, struct bytes request)
{
    json_object *body = json_out_object();
    json_out_text(body, key, caller->step->name);
    compose_members(arena, body, json_scan_find(request, "request"));
    return compose_json(arena, body);
}

/* Of several, the first is put now, and each later run puts the next. */
static void begin_wait(struct execution *run, struct execution_caller *caller, struct bytes request,
                       struct step_book_entry *outer)
{
    if (!reach(run, caller, request, outer))
        return;
    if (!run->steps.suspension.data)
        run->steps.suspension = named_request(&run->arena, caller, "step", request);
    hold_up(run, caller);
}

static void submit_child(struct execution *run, struct execution_caller *caller)
{
    caller->retry_at = 0;
    caller->fate = outbox_add(&run->outbox, OUTBOX_CHILD, caller->step->name, caller->child);
}

static void begin_call(struct execution *run, struct execution_caller *caller, struct bytes request,
                       struct step_book_entry *outer)
{
    if (!reach(run, caller, request, outer))
        return;
    if (starts_no_more(run)) {
        hold_up(run, caller);
        return;
    }
    caller->step->state = STEP_BOOK_WAITING;
    caller->child = named_request(&caller->arena, caller, "name", request);
    caller->room.patience = ROOM_PATIENCE;
    submit_child(run, caller);
}

static void add_usage(struct execution *run, struct execution_caller *caller, struct bytes *sums,
                      struct bytes more)
{
    const struct bytes all = usage_add(&run->arena, *sums, more);
    if (all.data) {
        *sums = all;
        conclude(caller, json_out_object());
    } else {
        refuse(caller, RESULT_EXIT_USAGE,
               arena_printf(&caller->arena, "a usage has up to %d names, with finite sums",
                            BOUNDS_USAGE_NUMBERS));
    }
}

static void serve_first(struct execution *run, struct execution_caller *caller,
                        struct bytes request)
{
    const char *within = pluck_text(&caller->arena, request, "within");
    struct step_book_entry *outer = within ? step_book_entry(&run->book, within) : NULL,
                           *whole = outer ? outer->whole : NULL;
    if (whole && whole->state != STEP_BOOK_RUNNING && whole->state != STEP_BOOK_WAITING) {
        refuse(
            caller, RESULT_EXIT_CONFLICT,
            arena_printf(&caller->arena, "the step '%s', which started this, has ended", within));
    } else if (pluck_is(request, "verb", "\"step\"")) {
        begin_step(run, caller, request, outer);
    } else if (pluck_is(request, "verb", "\"wait\"")) {
        begin_wait(run, caller, request, outer);
    } else if (pluck_is(request, "verb", "\"call\"")) {
        begin_call(run, caller, request, outer);
    } else if (pluck_is(request, "verb", "\"append\"")) {
        execution_writes_item(run, whole, json_scan_find(request, "request"));
        conclude(caller, json_out_object());
    } else if (pluck_is(request, "verb", "\"use\"")) {
        add_usage(run, caller, whole ? &whole->usage : &run->steps.usage,
                  json_scan_find(json_scan_find(request, "request"), "usage"));
    } else {
        refuse(caller, RESULT_EXIT_FAILED, "the runner is another version of restante");
    }
}

static void serve(struct execution *run, struct execution_caller *caller, struct bytes request)
{
    /* What the program printed before it ran this command is in the pipe by now. */
    program_catch_up(&run->program);
    execution_writes_take_stdout(run, false);
    if (!caller->step) {
        serve_first(run, caller, request);
    } else if (pluck_is(request, "verb", "\"write\"")) {
        struct arena arena = {0};
        execution_writes_step_text(run, caller->step,
                                   step_book_printed(&arena, json_scan_find(request, "text")));
        arena_free(&arena);
    } else {
        end_step(run, caller, request);
    }
}

static void listen_to(struct execution *run, struct execution_caller *caller)
{
    const bool is_there = switchboard_listen(&caller->line);
    for (struct bytes request; !caller->is_done && switchboard_take(&caller->line, &request);)
        serve(run, caller, request);
    if (is_there || caller->is_done)
        return;
    caller->is_done = true;
    if (caller->step && caller->step->state == STEP_BOOK_RUNNING && !caller->fate)
        note_failure(run, caller->step);
    else if (caller->step && (caller->fate || caller->retry_at))
        caller->step->state = STEP_BOOK_OVER;
}

static void accept_caller(struct execution *run)
{
    struct execution_caller *caller = memory_new(sizeof *caller);
    if (switchboard_accept(&run->switchboard, &caller->line)) {
        caller->next = run->steps.callers;
        run->steps.callers = caller;
        return;
    }
    if (!run->steps.fault)
        run->steps.fault = arena_printf(
            &run->arena, "the runner cannot take so many steps at once: %s", strerror(errno));
    free(caller);
}

static void hear_of_child(struct execution *run, struct execution_caller *caller,
                          const struct outbox_fate *fate)
{
    const int64_t now = clock_steady();
    const int64_t pause = fate->result == RESULT_FROZEN ? THAW_CHECK
                          : execution_lease_lacks_room(fate->result)
                              ? backoff_next(&caller->room, now, 0)
                              : BACKOFF_GIVE_UP;
    if (fate->result == RESULT_OK) {
        *ARENA_PUSH(&run->arena, &run->steps.children) = fate->id;
        hold_up(run, caller);
    } else if (pause != BACKOFF_GIVE_UP) {
        caller->retry_at = now + pause;
    } else {
        caller->step->state = STEP_BOOK_OVER;
        refuse(caller, result_exit_status(fate->result), fate->message);
    }
}

/* For a caller that waits for the server. */
static void follow_up(struct execution *run, struct execution_caller *caller)
{
    const struct outbox_fate *fate = caller->fate;
    if (fate && fate->is_known) {
        caller->fate = NULL;
        run->steps.news_at = clock_steady();
        if (caller->child.data) {
            hear_of_child(run, caller, fate);
        } else if (fate->result == RESULT_OK) {
            caller->step->state = STEP_BOOK_OVER;
            give_result(run, caller, caller->result);
        } else {
            fail_for_good(run, caller, run->outbox.refusal);
        }
    } else if (!execution_lease_is_kept(run) ||
               (caller->retry_at && run->stop != EXECUTION_STOP_NONE)) {
        refuse_as_stopped(caller);
    } else if (execution_state_is_due(caller->retry_at)) {
        submit_child(run, caller);
    }
}

static void dismiss(struct execution *run, bool everyone)
{
    for (struct execution_caller **link = &run->steps.callers, *caller; (caller = *link);) {
        if (!caller->is_done && !everyone) {
            link = &caller->next;
            continue;
        }
        *link = caller->next;
        switchboard_hang_up(&run->switchboard, &caller->line);
        arena_free(&caller->arena);
        free(caller);
    }
}

static bool is_at_work(const struct execution *run)
{
    for (const struct execution_caller *caller = run->steps.callers; caller;
         caller = caller->next) {
        if (caller->fate || caller->retry_at ||
            (caller->step && caller->step->state == STEP_BOOK_RUNNING))
            return true;
    }
    return false;
}

static bool is_to_be_halted(const struct execution *run)
{
    return (run->steps.is_held_up || run->steps.fault) && !run->steps.is_halted && !is_at_work(run);
}

/* With SIGKILL: a shell that traps SIGTERM would go on, with no answer. */
static void halt_when_idle(struct execution *run)
{
    const int64_t now = clock_steady(), quiet = now - run->steps.news_at;
    if (run->stop == EXECUTION_STOP_NONE &&
        (quiet < QUIET || (quiet < LONGEST_BUSY && !program_is_idle(&run->program))))
        return;
    run->steps.is_halted = true;
    program_halt(&run->program);
    execution_lease_stop(run, has_failed(&run->program) ? EXECUTION_STOP_LEFTOVERS
                                                        : EXECUTION_STOP_WAIT);
}

void execution_steps_attend(struct execution *run)
{
    struct switchboard_line *line;
    for (int i = 0; i < MOST_NEWS && switchboard_next(&run->switchboard, &line); i++) {
        if (line)
            listen_to(run, CONTAINER_OF(line, struct execution_caller, line));
        else
            accept_caller(run);
        dismiss(run, false);
        run->steps.news_at = clock_steady();
    }
    for (struct execution_caller *caller = run->steps.callers; caller; caller = caller->next) {
        if (caller->fate || caller->retry_at)
            follow_up(run, caller);
    }
    dismiss(run, false);
    if (!run->steps.fault)
        run->steps.fault = run->outbox.refusal;
    if (is_at_work(run))
        program_linger_on(&run->program);
    else if (is_to_be_halted(run))
        halt_when_idle(run);
}

int64_t execution_steps_next(const struct execution *run)
{
    int64_t next = is_to_be_halted(run) ? clock_steady() + QUIET : 0;
    for (const struct execution_caller *caller = run->steps.callers; caller; caller = caller->next)
        next = clock_earlier(next, caller->fate && caller->fate->is_known ? clock_steady()
                                                                          : caller->retry_at);
    return next;
}

bool execution_steps_are_pending(const struct execution *run)
{
    return is_at_work(run) || is_to_be_halted(run);
}

struct execution_outcome execution_steps_wait(struct execution *run)
{
    struct arena *arena = &run->arena;
    struct execution_outcome outcome = {EXECUTION_OUTCOME_SUSPEND,
                                        .suspension = run->steps.suspension};
    if (outcome.suspension.data) {
        outcome.reason =
            arena_printf(arena, "it waits at '%s'", pluck_text(arena, outcome.suspension, "step"));
        return outcome;
    }
    const size_t count = run->steps.children.count;
    json_object *body = json_out_object();
    json_out_names(body, "children", &run->steps.children);
    outcome.suspension = compose_json(arena, body);
    outcome.reason =
        arena_printf(arena, "it waits for %zu child%s", count, count == 1 ? "" : "ren");
    return outcome;
}

void execution_steps_end(struct execution *run)
{
    dismiss(run, true);
    switchboard_close(&run->switchboard);
    step_book_free(&run->book);
}
