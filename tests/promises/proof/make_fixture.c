/* make_fixture FOLDER: writes FOLDER/format-N.db, the scenario's store in this build's format. */
#include <stdio.h>

#include "promises/proof/scenario.h"
#include "support/scratch.h"
#include "support/unit.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: make_fixture FOLDER\n", stderr);
        return 2;
    }
    const char *path = rig_new_store();
    struct rig rig;
    rig_open(&rig, path);
    for (struct scenario scenario = {0}; !scenario_is_over(&scenario);)
        assert_int_equal(scenario_step(&scenario, &rig), RESULT_OK);
    const int format = (int)rig_number(&rig, "PRAGMA user_version");
    rig_close(&rig);
    const char *fixture = scratch_text("%s/format-%d.db", argv[1], format);
    rig_copy_store(path, fixture);
    puts(fixture);
    return 0;
}
