#include "base/id.h"
#include "base/log.h"
#include "base/settings_load.h"
#include "sweeper/sweeper.h"

int main(int argc, char **argv)
{
    struct settings settings;
    settings_load_or_exit(&settings, "Sweeps Restante's store, writes its metrics, hosts its bus.",
                          argc, argv);
    log_open("restante-sweeper");
    id_init();
    const int status = sweeper_run(&settings);
    settings_free(&settings);
    return status;
}
