#include "base/id.h"
#include "base/log.h"
#include "base/settings_load.h"
#include "worker/pool.h"

int main(int argc, char **argv)
{
    static struct settings settings; /* static, since a worker exits from inside pool_run() */
    settings_load_or_exit(&settings, "Runs Restante's pool of FastCGI workers.", argc, argv);
    log_open("restanted");
    id_init();
    const int status = pool_run(&settings);
    settings_free(&settings);
    return status;
}
