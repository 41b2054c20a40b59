#include "report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "figures.h"
#include "neighbour.h"

enum sense {
    AT_LEAST,
    AT_MOST,
};

/* The limits are on `figure` divided by `base`, or on `figure` itself where there is no base. */
struct goal {
    const char *row;
    const char *work;
    struct figures_name figure, base;
    enum sense sense;
    double reach, aim; /* 0 where there is none */
};

#define PEER(row, work, peer, reach, aim)                                           \
    {                                                                               \
        row, work, {row, "restante", "/s"}, {row, peer, "/s"}, AT_LEAST, reach, aim \
    }
#define OWN(row, work, base, reach, aim)                                                   \
    {                                                                                      \
        row, work, {row, "restante", "/s"}, {base, "restante", "/s"}, AT_LEAST, reach, aim \
    }
#define LIMIT(row, work, what, subject, unit, reach, aim)          \
    {                                                              \
        row, work, {what, subject, unit}, {0}, AT_MOST, reach, aim \
    }
#define BULLMQ(row, work, what, library, unit, sense, reach, aim)                   \
    {                                                                               \
        row, work, {what, library, unit}, {what, "bullmq", unit}, sense, reach, aim \
    }
#define STORED(work, what, unit, sense, reach, aim)                                             \
    {                                                                                           \
        "stored", work, {what, "large store", unit}, {what, "small store", unit}, sense, reach, \
            aim                                                                                 \
    }
#define STORED_RATE(work, what) STORED(work, what, "/s", AT_LEAST, 0.85, 0.95)
#define STORED_COST(work, what, unit) STORED(work, what, unit, AT_MOST, 1.25, 1.1)
#define CLUSTER(row, work, what, subject, base, reach, aim)                        \
    {                                                                              \
        row, work, {what, subject, "/s"}, {what, base, "/s"}, AT_LEAST, reach, aim \
    }

static const struct goal goals[] = {
    PEER("send", "Send", "postgresql", 1.25, 1.6),
    OWN("send", "Send", "limit", 0, 0.6),
    PEER("send", "Send", "beanstalkd", 2, 0),
    PEER("send", "Send", "redis", 0, 0),
    PEER("cycle", "Send, receive, ack", "postgresql", 1.3, 1.6),
    PEER("cycle", "Send, receive, ack", "beanstalkd", 0, 0),
    PEER("cycle", "Send, receive, ack", "redis", 0, 0.8),
    PEER("batch", "Send, 100 to a request", "postgresql", 0.7, 1),
    PEER("batch", "Send, 100 to a request", "redis", 0, 1),
    PEER("4k", "Send, receive, ack, 4 KiB", "postgresql", 0, 0),
    PEER("4k", "Send, receive, ack, 4 KiB", "redis", 0, 0),
    PEER("64k", "Send, receive, ack, 64 KiB", "postgresql", 1, 0),
    PEER("64k", "Send, receive, ack, 64 KiB", "redis", 0, 1),
    OWN("keyed", "Send with random idempotency keys", "send", 0.7, 0.9),
    OWN("turns", "Submit, claim, ack", "cycle", 0.7, 1),
    BULLMQ("node", "Turns from Node.js", "library", "typescript", "/s", AT_LEAST, 1.6, 2.2),
    BULLMQ("node", "A lone turn from Node.js", "lone turn p50", "typescript", "ms", AT_MOST, 1.2,
           1),
    {"groups",
     "A claim with 10,000 groups, all but one full",
     {"claim p50", "10,000 groups", "ms"},
     {"claim p50", "no groups", "ms"},
     AT_MOST,
     1.5,
     0},
    {"ungrouped",
     "Submit, claim, ack, with no group or limit",
     {"turns", "this build", "/s"},
     {"turns", "earlier build", "/s"},
     AT_LEAST,
     0.95,
     0},
    BULLMQ("python", "Turns from Python", "library", "python", "/s", AT_LEAST, 0, 0),
    BULLMQ("python", "A lone turn from Python", "lone turn p50", "python", "ms", AT_MOST, 0, 0),
    {"wake",
     "Send to a receiver parked on the other worker",
     {"wake p50", "restante", "ms"},
     {"lone send p50", "restante", "ms"},
     AT_MOST,
     2.5,
     1.5},
    LIMIT("stream", "200 turns streaming: write to read, p99", "write to read p99", "restante",
          "ms", 100, 0),
    LIMIT("suspended", "10,000 suspended turns: added idle CPU", "added idle CPU",
          "suspended turns", "% of a core", 0.1, 0),
    LIMIT("channels", "Open channels: memory", "worker memory", "channels", "KB each", 40, 0),
    LIMIT("channels", "Open channels: idle CPU", "idle CPU", "channels", "% of a core", 3, 0),
    LIMIT("channels", "Twice the channels: memory", "worker memory", "twice the channels",
          "KB each", 0, 20),
    LIMIT("channels", "Twice the channels: idle CPU", "idle CPU", "twice the channels",
          "% of a core", 0, 3),
    LIMIT("idle", "An idle worker, resident", "idle worker", "restante", "MB", 10, 5),
    STORED_RATE("Large store: send", "send"),
    STORED_RATE("Large store: send, receive, ack", "cycle"),
    STORED_RATE("Large store: 100 to a request", "batch"),
    STORED_RATE("Large store: send with keys", "keyed"),
    STORED_RATE("Large store: submit, claim, ack", "turns"),
    STORED_COST("Large store: a scrape", "scrape", "ms"),
    STORED_COST("Large store: an idle sweep", "idle sweep", "ms of CPU"),
    {"purge",
     "Send p99 during a purge",
     {"send p99", "during purge", "ms"},
     {"send p99", "before purge", "ms"},
     AT_MOST,
     3,
     1.5},
    CLUSTER("pg-send", "On PostgreSQL: send", "send", "on PostgreSQL", "on SQLite", 0.5, 0.8),
    CLUSTER("pg-cycle", "On PostgreSQL: send, receive, ack", "cycle", "on PostgreSQL", "on SQLite",
            0.4, 0.8),
    CLUSTER("pg-delay", "1 ms from PostgreSQL: send", "send", "1 ms away", "on PostgreSQL", 0.6,
            0.85),
    CLUSTER("pg-delay", "1 ms from PostgreSQL: send, receive, ack", "cycle", "1 ms away",
            "on PostgreSQL", 0.6, 0.85),
    CLUSTER("pg-hosts", "The same, with 4 hosts and 16 workspaces", "cycle", "4 hosts", "1 ms away",
            1.3, 0),
    {"pg-hosts",
     "Or else, the cores are full meanwhile",
     {"cycle", "4 hosts", "% of all cores"},
     {0},
     AT_LEAST,
     95,
     0},
    {"pg-wake",
     "Send to a receiver parked on another host",
     {"wake p50", "2 hosts", "ms"},
     {"lone send p50", "2 hosts", "ms"},
     AT_MOST,
     3,
     2},
    CLUSTER("pg-aged", "Aged PostgreSQL store: send", "send", "aged store", "empty store", 0.8,
            0.95),
    CLUSTER("pg-aged", "Aged PostgreSQL store: send, receive, ack", "cycle", "aged store",
            "empty store", 0.8, 0.95),
};

static void print_figure(struct figures_name name)
{
    const double value = figures_median(name);
    if (isnan(value))
        printf("not measured");
    else
        printf("%s%s%s", figures_text(value).text, strchr("/%", name.unit[0]) ? "" : " ",
               name.unit);
}

static void print_verdict(const struct goal *goal, double limit, double value)
{
    if (limit > 0) {
        const bool holds = goal->sense == AT_LEAST ? value >= limit : value <= limit;
        printf(" %s %.3g%s", goal->sense == AT_LEAST ? "≥" : "≤", limit,
               goal->base.what ? "x" : "");
        if (!isnan(value))
            printf(holds ? ": holds" : ": **missed**");
    }
    printf(" |");
}

static void print_goal(const struct goal *goal)
{
    double value = figures_median(goal->figure);
    printf("| %s | ", goal->work);
    print_figure(goal->figure);
    printf(" |");
    if (goal->base.what) {
        const bool same_work = strcmp(goal->base.what, goal->figure.what) == 0;
        printf(" %s: ", same_work ? goal->base.subject : goal->base.what);
        print_figure(goal->base);
        value /= figures_median(goal->base);
    }
    printf(" |");
    if (goal->base.what && !isnan(value))
        printf(" %.2fx", value);
    printf(" |");
    print_verdict(goal, goal->reach, value);
    print_verdict(goal, goal->aim, value);
    putchar('\n');
}

static void print_limited(struct figures_name name, double limit)
{
    const double value = figures_median(name);
    putchar(' ');
    print_figure(name);
    printf("%s |", isnan(value) ? "" : value <= limit ? ": holds" : ": **missed**");
}

static void print_isolation(void)
{
    puts("\n| Load | Bystander's p99 ≤ 250 ms | Its errors: none | A worker's peak ≤ 200 MiB |\n"
         "|---|--:|--:|--:|");
    for (const struct neighbour_load *load = neighbour_loads; load->name; load++) {
        printf("| %s |", load->name);
        print_limited((struct figures_name){"bystander p99", load->name, "ms"}, 250);
        print_limited((struct figures_name){"bystander errors", load->name, "calls"}, 0);
        print_limited((struct figures_name){"worker peak", load->name, "MiB"}, 200);
        putchar('\n');
    }
}

static void print_conditions(const struct options *options)
{
    printf("Cores: %ld. Rounds: %d, of %g s. Connections: %d. Channels: %s. ",
           sysconf(_SC_NPROCESSORS_ONLN), options->rounds, options->seconds, options->connections,
           figures_text(options->channels).text);
    printf("Stores: %s and %s messages.", figures_text(options->stored / 10.0).text,
           figures_text(options->stored).text);
    for (size_t i = 0; i < options->settings.count; i++)
        printf(" Set: `%s`.", options->settings.at[i]);
    puts("\n");
}

void report_print(const struct options *options)
{
    print_conditions(options);
    puts("| Work | Restante | Beside | Ratio | Reach | Aim |\n|---|--:|--:|--:|---|---|");
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        if (options_want_row(options, goals[i].row))
            print_goal(&goals[i]);
    }
    if (options_want_row(options, "isolation"))
        print_isolation();
    putchar('\n');
    figures_print();
}
