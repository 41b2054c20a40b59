/* A step, an item, a child's end and a read of the transcript cost the same however many came
 * before. */
#include "operations/journal/steps.h"
#include "operations/journal/suspending.h"
#include "operations/journal/transcripts.h"
#include "operations/leases.h"
#include "promises/proof/meter.h"

static struct id_text holder;

static struct id_text claim_turn(void)
{
    struct claim claim;
    rig_do(&rig, agent.text, &turns_claim, &(struct turns_claim_request){"default", {.max = 1}},
           &claim);
    assert_int_equal(claim.count, 1);
    return item_receipt_text(&claim.at[0].item);
}

static void start_turn(void)
{
    DO(agent.text, turns_submit, conversation_turn, .conversation = "chat", .payload = {"1", 1});
    holder = claim_turn();
}

static void append_item(const char *step, bool is_summary)
{
    STAGE(agent.text, transcripts_append, transcripts_request,
          {holder.text, {&(struct bytes){"1", 1}, 1}, -1, bytes_of(step)}, is_summary);
}

static void take_steps(int from, int to)
{
    static int taken;
    rig_begin(&rig, true);
    for (int i = from; i < to; i++) {
        const char *name = scratch_text("step %d", ++taken);
        STAGE(agent.text, streaming_write, streaming_write_request, holder.text,
              {&(struct bytes){"1", 1}, 1}, -1, bytes_of(name));
        append_item(name, false);
        STAGE(agent.text, steps_record, steps_request, holder.text, bytes_of(name),
              .result = {"1", 1}, .usage = bytes_of("{\"tokens\":1}"));
    }
    rig_end(&rig);
}

static void take_a_step(void)
{
    take_steps(0, 1);
}

static void a_step_with_its_chunk_and_its_item_ignores_the_steps_before_it(UNIT_STATE)
{
    start_turn();
    assert_true(is_flat(take_steps, take_a_step, LITTLE, MUCH));
}

static void append_a_summary(void)
{
    rig_begin(&rig, true);
    append_item(NULL, true);
    rig_end(&rig);
}

static void converse(int from, int to)
{
    take_steps(from, to);
    append_a_summary();
    DO(agent.text, leases_ack, leases_request, .receipt = holder.text);
    start_turn();
}

static void exchange(void)
{
    const struct id_text turn = id_format(ID_TURN, id_parse_receipt(holder.text).item);
    for (unsigned order = 0; order < 2; order++) {
        struct transcript_page page;
        rig_do(&rig, agent.text, &transcripts_read,
               &(struct transcripts_query){"chat", turn.text, .page.limit = 100, .order = order},
               &page);
        assert_int_equal(page.count, 1);
    }
    converse(0, 1);
}

static void a_turn_ignores_the_transcript_before_its_summary(UNIT_STATE)
{
    start_turn();
    assert_true(is_flat(converse, exchange, LITTLE, MUCH));
}

/* The parent is woken by its timeout to add more, and then waits for them all. */
static void await_children(int from, int to)
{
    static const char *ids[MUCH];
    rig.now += from > 0 ? CLOCK_SECOND : 0;
    holder = claim_turn();
    rig_begin(&rig, true);
    for (int i = from; i < to; i++) {
        struct turns_submitted reply;
        const struct steps_child_request request = {
            holder.text, bytes_of(scratch_text("%d", i)), {.queue = "crew", .payload = {"1", 1}}};
        assert_int_equal(rig_run(&rig, agent.text, &steps_submit_child, &request, &reply),
                         RESULT_OK);
        ids[i] = scratch_text("%s", item_id_text(&reply.turn).text);
    }
    STAGE(agent.text, suspending_suspend, suspending_request, .receipt = holder.text,
          .children = {ids, (size_t)to}, .duration = CLOCK_SECOND);
    rig_end(&rig);
}

static void run_a_child(void)
{
    struct claim claim;
    rig_do(&rig, agent.text, &turns_claim, &(struct turns_claim_request){"crew", {.max = 1}},
           &claim);
    const struct id_text receipt = item_receipt_text(&claim.at[0].item);
    DO(agent.text, leases_ack, leases_request, .receipt = receipt.text, .result = {"1", 1},
       .usage = bytes_of("{\"tokens\":1}"));
}

static void a_childs_end_ignores_its_siblings(UNIT_STATE)
{
    rig.settings.coordinator_max_active_conversations = INT32_MAX;
    DO(agent.text, turns_submit, conversation_turn, .conversation = "chat", .payload = {"1", 1});
    assert_true(is_flat(await_children, run_a_child, LITTLE, MUCH));
}

int main(void)
{
    id_init();
    const struct CMUnitTest tests[] = {
        TEST(a_step_with_its_chunk_and_its_item_ignores_the_steps_before_it),
        TEST(a_turn_ignores_the_transcript_before_its_summary),
        TEST(a_childs_end_ignores_its_siblings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
