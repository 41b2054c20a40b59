#include "promises/proof/site.h"

#include "support/files.h"
#include "support/unit.h"

struct site site;

void site_open(const char *store)
{
    rig_open(&site.rig, store);
    site.agent = rig_new_agent(&site.rig, "default");
    site.workspace = WORKSPACE_DEFAULT;
    site.rig.settings.bus_socket = scratch_text("%s/bus.sock", files_temp_folder());
    site.rig.settings.mailbox_max_queued = SITE_JOBS;
    site.runtime = runtime_new(&site.rig.settings, site.rig.store, &site.writes_failing);
}

int site_close(UNIT_STATE)
{
    site_release();
    assert_null(rig_finding(&site.rig));
    runtime_free(site.runtime);
    site.rig.store = NULL; /* the runtime has closed it */
    rig_close(&site.rig);
    return 0;
}

static void ignore(struct job *job)
{
    (void)job;
}

void *site_add(const struct operation *operation, const void *request)
{
    struct job *job = &site.jobs[site.job_count++];
    job_init(job, &site.runtime->context, operation, request, scratch_new(operation->reply_size));
    job->call.credentials.secret = bytes_of(scratch_text("%s", site.agent.text));
    job->workspace = job->scope = site.workspace;
    job->on_done = ignore;
    committer_add(&site.runtime->committer, job);
    return job->reply;
}

int site_run_any(void)
{
    int rounds = 0;
    do {
        committer_run(&site.runtime->committer);
        rounds++;
    } while (committer_is_busy(&site.runtime->committer));
    return rounds;
}

int site_run(void)
{
    const int rounds = site_run_any();
    for (size_t i = 0; i < site.job_count; i++)
        assert_int_equal(site.jobs[i].result, RESULT_OK);
    return rounds;
}

void site_release(void)
{
    while (site.job_count > 0)
        job_release(&site.jobs[--site.job_count]);
}
