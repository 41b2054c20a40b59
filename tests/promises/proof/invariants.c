/* `restante check` finds each kind of damage to what a turn keeps beside its row. */
#include "base/memory.h"
#include "promises/proof/dice.h"
#include "promises/proof/scenario.h"
#include "support/scratch.h"
#include "support/unit.h"

#define SUSPENDED "(SELECT id FROM items WHERE suspended = 1)"
#define OPEN_GATE "(SELECT question_id FROM gates WHERE closed_at IS NULL)"

static void check_names_each_kind_of_damage(UNIT_STATE)
{
    static const struct {
        const char *damage, *finding;
    } cases[] = {
        {"UPDATE lanes SET pinned_id = NULL", "does not hold its conversation"},
        {"DELETE FROM entries WHERE kind = 1", "does not hold its conversation"},
        {"UPDATE lanes SET pinned_id = 1 WHERE name = 'chat'", "a turn that has ended"},
        {"UPDATE items SET output = 0", "belongs to no turn"},
        {"UPDATE items SET has_journal = 0", "belongs to no turn"},
        {"UPDATE lanes SET has_memory = 0", "belongs to no conversation"},
        {"UPDATE entries SET count_before = 1 WHERE kind = 0", "has a gap"},
        {"INSERT INTO output_ends VALUES (" SUSPENDED ", 1, 1)", "set to be erased"},
        {"UPDATE entries SET question_id = 1 WHERE kind = 1",
         "waits for a question that has closed"},
        {"UPDATE entries SET question_id = " OPEN_GATE, "its question is open"},
        {"UPDATE counters SET value = 0 WHERE name = 'suspended_turns'", "suspended_turns is 0"},
        {"UPDATE counters SET value = 0 WHERE name = 'last_chunk'", "last_chunk is 0"},
        {"UPDATE turn_groups SET ready = 2", "miscounts its conversations"},
        {"UPDATE turn_groups SET rank = NULL", "is in line wrongly"},
        {"UPDATE turn_groups SET is_full = 0", "misjudges its limit"},
        {"UPDATE queues SET has_groups = 0", "is unknown to its queue"},
        {"UPDATE queues SET running = 0", "miscounts its running turns"},
        {"DELETE FROM turn_groups; UPDATE queues SET running = 0", "a group that is missing"},
        {"UPDATE queues SET max_running = 1", "runs outside the limits"},
        {"UPDATE lanes SET delayed = 0", "miscounts its delayed turns"},
        {"UPDATE counters SET value = 0 WHERE name = 'delayed_turns'", "delayed_turns is 0"},
        {"DELETE FROM journals WHERE usage IS NOT NULL AND children = 0", "is missing"},
        {"UPDATE journals SET chunks = chunks + 1", "miscounts its output"},
        {"UPDATE journals SET chunk_bytes = 0", "miscounts its output"},
        {"UPDATE journals SET steps = steps + 1", "miscounts its steps"},
        {"UPDATE journals SET calls = 0", "miscounts its steps"},
        {"UPDATE journals SET bytes = bytes + 1", "miscounts its bytes"},
        {"UPDATE journals SET has_checkpoint = 0", "is wrong about its checkpoint"},
        {"UPDATE journals SET children = 1 WHERE children = 2", "miscounts its children"},
        {"UPDATE journals SET awaited = 0", "miscounts the children that it waits for"},
        {"UPDATE journals SET awaited = 0; UPDATE entries SET awaited_in = NULL",
         "waits for no child"},
        {"UPDATE journals SET total_usage = x'7b7d'", "has usage that has outlasted its payload"},
        {"UPDATE entries SET name = 'pay' WHERE name = 'rest'", "several steps of one name"},
        {"UPDATE entries SET child_id = 1000 WHERE name = 'second'", "a child that has ended"},
        {"UPDATE items SET parent_step = 1 WHERE parent_id IS NOT NULL", "is not its child"},
        {"UPDATE lanes SET transcript_end = 1", "past the end of its transcript"},
        {"UPDATE entries SET lane_id = NULL", "is not in its turn's transcript"},
    };
    dice_seed(1);
    const char *sound = rig_new_store(), *damaged = rig_new_store();
    struct rig rig;
    rig_open(&rig, sound);
    for (struct scenario scenario = {0}; !scenario_is_over(&scenario);)
        assert_int_equal(scenario_step(&scenario, &rig), RESULT_OK);
    assert_null(rig_finding(&rig));
    rig_close(&rig);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_copy_store(sound, damaged);
        rig_open(&rig, damaged);
        rig_execute(&rig, cases[i].damage);
        const char *finding = rig_finding(&rig);
        assert_contains(finding ? finding : cases[i].damage, cases[i].finding);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(check_names_each_kind_of_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
