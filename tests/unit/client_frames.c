#include <string.h>

#include "client/frames.h"
#include "support/scratch.h"
#include "support/unit.h"

/* Each event as TYPE(DATA), when `text` comes in pieces of `size`. */
static const char *feed(struct frames *frames, const char *text, size_t size)
{
    const char *seen = "";
    for (size_t at = 0, length = strlen(text); at < length; at += size) {
        frames_feed(frames, (struct bytes){text + at, length - at < size ? length - at : size});
        for (struct frames_event event; frames_next(frames, &event);)
            seen = scratch_text("%s%s(%s)", seen, event.type, scratch_copy(event.data));
    }
    return seen;
}

static void events_are_the_same_however_the_bytes_are_split(UNIT_STATE)
{
    static const char text[] = "event: a\ndata: [1,\ndata:  2]\n\n: beat\n\n"
                               "data:x\r\ndata\r\n\r\nevent: b\rretry: 5\rdata: y:z\r\r";

    for (size_t size = 1; size < sizeof text; size++) {
        struct frames frames = {0};
        assert_string_equal(feed(&frames, text, size), "a([1,\n 2])message(x\n)b(y:z)");
        frames_free(&frames);
    }
}

static void a_heartbeat_moves_the_cursor(UNIT_STATE)
{
    struct frames frames = {0};
    assert_string_equal(feed(&frames, "id: 40\ndata: 1\n\nid: 9\n: beat\n\ndata: 2\n\n", 7),
                        "message(1)message(2)");
    assert_string_equal(frames.last_id.data, "9");
    frames_free(&frames);
}

static void a_frame_cut_short_moves_nothing(UNIT_STATE)
{
    struct frames frames = {0};
    assert_string_equal(feed(&frames, "id: 1\ndata: a\n\nid: 2\nevent: e\ndata: b\nda", 100),
                        "message(a)");
    frames_restart(&frames);
    assert_string_equal(frames.last_id.data, "1");
    assert_string_equal(feed(&frames, "data: c\n\n", 100), "message(c)");
    assert_string_equal(frames.last_id.data, "1");
    frames_free(&frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_the_same_however_the_bytes_are_split),
        cmocka_unit_test(a_heartbeat_moves_the_cursor),
        cmocka_unit_test(a_frame_cut_short_moves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
