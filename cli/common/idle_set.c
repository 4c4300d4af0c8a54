#include "common/idle_set.h"

#include "common/fail.h"

hwcount_set *open_idle_set(const char *events)
{
    hwcount_options options = {sizeof options, .flags = HWCOUNT_ALLOW_MISSING | HWCOUNT_STOPPED |
                                                        HWCOUNT_SYSCALL_READS};
    hwcount_error *error;
    hwcount_set *set = hwcount_open(events, &options, &error);
    must_succeed(error);
    return set;
}
