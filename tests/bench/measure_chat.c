/* How soon a chunk reaches its reader, and among how many conversations that is still soon enough.
 */
#include "measure.h"

#include <math.h>
#include <sys/param.h>

#include "chat.h"
#include "figures.h"
#include "restante.h"

enum {
    FEW = 200, /* conversations */
    SLOWEST_MS = 100,
};

/* The ratio of the fewest that were too many to the most that were not. */
#define CLOSE_ENOUGH 1.1

/* Tries from `guess` outwards by `factor`, and then halves the gap. 0 if even a few are too many.
 */
static int find_most(struct chat *chat, double guess, double factor)
{
    int most = 0, too_many = 0;
    do {
        const int count = (int)MIN(guess, CHAT_MOST_CONVERSATIONS);
        *(chat_run(chat, count).p99 < SLOWEST_MS ? &most : &too_many) = count;
        guess = !too_many ? most * factor : !most ? too_many / factor : sqrt(1.0 * most * too_many);
    } while (too_many ? too_many > MAX(most * CLOSE_ENOUGH, FEW) : most < CHAT_MOST_CONVERSATIONS);
    return most;
}

static void run_round(const struct options *options)
{
    struct system_server server = restante_start(options, NULL);
    struct chat *chat = chat_open(&server);
    if (options_want_row(options, "stream")) {
        const struct chat_times times = chat_run(chat, FEW);
        figures_add((struct figures_name){"write to read p50", "restante", "ms"}, times.p50);
        figures_add((struct figures_name){"write to read p99", "restante", "ms"}, times.p99);
    }
    if (options_want_row(options, "chat")) {
        const struct figures_name carried = {"chat", "restante", "conversations"};
        const double earlier = figures_median(carried);
        const int most = earlier > 0 ? find_most(chat, earlier, 1.2) : find_most(chat, 4 * FEW, 2);
        figures_add(carried, most);
        figures_add((struct figures_name){"chat", "restante", "/s"}, most * CHAT_CHUNKS_A_SECOND);
    }
    chat_close(chat);
    process_stop(&server.process);
}

void measure_chat(const struct options *options)
{
    if (!options_want_row(options, "stream") && !options_want_row(options, "chat"))
        return;
    for (int round = 0; round < options->rounds; round++)
        run_round(options);
}
