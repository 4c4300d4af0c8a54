/* The helper program behind `hwcount report` and `hwcount annotate`. */
#include "annotate/annotate.h"
#include "common/fail.h"
#include "common/helper.h"
#include "profile/memory.h"
#include "report/report.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

void hwc_out_of_memory(void)
{
    fail("out of memory");
}

/* libdw asserts that some of its allocations succeed. */
static void explain_abort(int signal)
{
    static const char message[] = "hwcount: out of memory\n";
    (void)signal;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): POSIX lets a handler read errno */
    if (errno == ENOMEM && write(STDERR_FILENO, message, sizeof message - 1) > 0)
        _exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
    static const struct subcommand *const subcommands[] = {&report_subcommand,
                                                           &annotate_subcommand};
    signal(SIGABRT, explain_abort);
    return helper_main(subcommands, LENGTH(subcommands), argc, argv);
}
