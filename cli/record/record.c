/* The helper program behind `hwcount record`. */
#include "record/record.h"

#include "common/child.h"
#include "common/helper.h"
#include "record/choice.h"
#include "record/running.h"
#include "record/summary.h"

#include <sys/utsname.h>

/* Nothing tells of the end of another's thread, or of a failed write, so we look. Each look may
 * take a CPU from the target. */
enum { LOOK_FOR_END_NS = 10000000, LOOK_FOR_FAILURE_NS = 250000000 };

struct session {
    struct request request;
    struct child child;
    struct rings rings;
    struct samplers samplers;
    struct file file;
    int interruption;
};

/* NULL on an architecture that we can't unwind. */
static struct hwc_unwinder *native_unwinder(void)
{
    struct utsname system;
    uname(&system);
    struct hwc_unwinder *unwinder = NULL;
    hwcount_error *error = hwc_unwinder_new(system.machine, &unwinder);
    if (error && error->cause != HWC_CAUSE_UNSUPPORTED)
        must_succeed(error);
    hwcount_error_free(error);
    return unwinder;
}

static void wait_until(struct session *session, uint64_t deadline_ns)
{
    child_take_signal(&session->child, deadline_ns, &session->interruption);
    if (session->request.command)
        child_poll(&session->child);
}

static bool is_over(const struct session *session)
{
    return (session->request.command ? session->child.ended : session->interruption != 0) ||
           session->file.failure || request_targets_have_ended(&session->request);
}

static void sample_until_over(struct session *session)
{
    const struct request *request = &session->request;
    uint64_t start = request->delay_ns ? monotonic_ns() + request->delay_ns : NO_DEADLINE;
    if (!request->delay_ns && request->scope != SCOPE_COMMAND)
        samplers_start(&session->samplers);
    if (request->command)
        child_release(&session->child);
    while (!is_over(session)) {
        uint64_t now = monotonic_ns();
        if (now >= start) {
            samplers_start(&session->samplers);
            start = NO_DEADLINE;
        }
        uint64_t look =
            now + (request->scope == SCOPE_COMMAND ? LOOK_FOR_FAILURE_NS : LOOK_FOR_END_NS);
        wait_until(session, start < look ? start : look);
    }
    samplers_stop(&session->samplers);
}

static void record(struct session *session, struct transcript *transcript, char *const *arguments)
{
    struct consumer consumer = transcript_consumer(transcript);
    if (samplers_see_kernel(&session->samplers))
        describe_kernel(consumer);
    describe_running(&session->request, consumer);

    struct collector *collector =
        collector_start(&session->rings, session->samplers.layout, consumer);
    sample_until_over(session);
    collector_finish(collector);

    struct bytes build_ids = {0};
    transcript_finish(transcript);
    binaries_finish(&transcript->binaries, &build_ids);
    file_finish(&session->file, &build_ids, arguments);
    free(build_ids.data);
}

/* Gives the exit status. */
static int conclude(struct session *session, const struct transcript *transcript)
{
    const struct request *request = &session->request;
    const struct file *file = &session->file;
    if (file->failure)
        complain(
            "cannot write %s: %s. Sampling has stopped, and the file has the samples until then",
            file->path, strerror(file->failure));
    /* The command is not ours to end. */
    while (request->command && !session->child.ended)
        wait_until(session, NO_DEADLINE);

    int exec_errno = request->command ? child_finish(&session->child) : 0;
    if (request->command && exec_errno) {
        file_withdraw(file);
        complain("cannot run %s: %s", request->command[0], strerror(exec_errno));
    } else if (file->failure) {
        return EXIT_OWN_FAILURE;
    } else {
        bool is_whole_run = request->scope == SCOPE_COMMAND && !request->delay_ns;
        print_summary(transcript, is_whole_run ? &session->child.usage : NULL);
    }
    if (request->command)
        return child_exit_status(session->child.wait_status);
    /* SIGINT is the usual way to end a recording with no command. */
    return session->interruption && session->interruption != SIGINT ? 128 + session->interruption
                                                                    : 0;
}

int record_main(int argc, char **argv)
{
    static struct session session;
    struct request *request = &session.request;
    request_parse(request, argc, argv);
    prepare_to_supervise();
    if (request->command)
        child_prepare(&session.child, request->command);

    struct hwc_unwinder *unwinder = native_unwinder();
    settle_events(request);
    rings_open(&session.rings, samples_per_second(request));
    samplers_open(&session.samplers, request, &session.rings,
                  unwinder ? hwc_unwinder_register_mask(unwinder) : 0, session.child.pid);
    file_create(&session.file, request->path, &session.samplers);
    struct transcript *transcript = transcript_new(&session.samplers, &session.file, unwinder);
    record(&session, transcript, argv);
    int status = conclude(&session, transcript);

    hwc_unwinder_free(unwinder);
    transcript_free(transcript);
    free(session.file.earlier);
    samplers_close(&session.samplers);
    rings_close(&session.rings);
    request_free(request);
    return status;
}

int main(int argc, char **argv)
{
    static const struct subcommand *const subcommands[] = {&record_subcommand};
    return helper_main(subcommands, LENGTH(subcommands), argc, argv);
}
