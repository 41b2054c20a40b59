/* The CLI behind a slow link. Its clock and the link both run FAST_CLOCK_SPEED times as fast. */
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fast_clock.h"
#include "support/cli.h"
#include "support/files.h"

enum {
    BYTES_A_MILLISECOND = 32 * FAST_CLOCK_SPEED,
    TEXT_BYTES = 1000000,
};

struct link {
    pid_t pid;
    struct caller caller;
};

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/* The number of bytes passed on, or 0 once either side has left. */
static ssize_t pass(int from, int to)
{
    char bytes[8192];
    const ssize_t size = read(from, bytes, sizeof bytes);
    return size > 0 && send(to, bytes, (size_t)size, MSG_NOSIGNAL) == size ? size : 0;
}

/* After `limit` bytes from the client, the link is dead and says nothing. */
static void relay(int client, int server, int64_t limit)
{
    struct pollfd ends[] = {{.fd = client, .events = POLLIN}, {.fd = server, .events = POLLIN}};
    const int64_t started = clock_steady();
    for (int64_t sent = 0;;) {
        const bool has_room =
            sent < limit && sent <= (clock_steady() - started) * BYTES_A_MILLISECOND;
        ends[0].fd = has_room ? client : -1;
        poll(ends, 2, 5);
        const ssize_t size = ends[0].revents ? pass(client, server) : 0;
        if ((ends[0].revents && !size) || (ends[1].revents && !pass(server, client)))
            return;
        sent += size;
    }
}

static _Noreturn void serve(int listener, uint16_t port, int64_t limit)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const struct sockaddr_in address = loopback(port);
    for (;;) {
        const int client = accept(listener, NULL, NULL), server = socket(AF_INET, SOCK_STREAM, 0);
        if (client < 0 || server < 0 ||
            connect(server, (const struct sockaddr *)&address, sizeof address) != 0)
            _exit(1);
        relay(client, server, limit);
        close(client);
        close(server);
    }
}

static struct link open_link(struct caller caller, int64_t limit)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, 8) != 0 || getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        unit_fail(UNIT_HERE, "cannot listen on loopback");
    const pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0)
        serve(listener, (uint16_t)strtol(strrchr(caller.url, ':') + 1, NULL, 10), limit);
    close(listener);
    caller.url = scratch_text("https://127.0.0.1:%d", ntohs(address.sin_port));
    return (struct link){pid, caller};
}

static struct process_outcome send_over(struct link link, int bytes, const char *retry)
{
    /* LD_PRELOAD splits at spaces, which the build folder's name may have. */
    const char *script =
        scratch_text("ln -s '%s' fast.so; printf %%0%dd 0 |\n"
                     "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./fast.so "
                     "restante send far --text-file - --retry %s",
                     files_built("tests/interfaces/cli/fast_clock.so"), bytes, retry);
    const struct process_outcome outcome = process_run(cli_script(link.caller, script));
    kill(link.pid, SIGKILL);
    waitpid(link.pid, NULL, 0);
    return outcome;
}

static void a_megabyte_crosses_a_link_of_32_kilobytes_a_second(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    const char *id = assert_exit(send_over(open_link(agent, INT64_MAX), TEXT_BYTES, "1m"), 0);
    assert_int_equal(strlen(json_text(api_item(agent, id), "payload")), TEXT_BYTES);
}

static void a_link_that_dies_in_an_upload_is_given_up(UNIT_STATE)
{
    const struct caller agent = api_workspace(stack_shared(NULL));
    assert_exit(send_over(open_link(agent, 4000), 30000, "0"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STACK_TEST(a_megabyte_crosses_a_link_of_32_kilobytes_a_second),
        STACK_TEST(a_link_that_dies_in_an_upload_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
