#include "checkup/gauge.h"

#include "checkup/workloads.h"

hwcount_error *gauge_open(struct gauge *gauge, const char *events, uint32_t flags)
{
    hwcount_error *error;
    hwcount_options options = {.size = sizeof options, .flags = flags | HWCOUNT_ALLOW_MISSING};
    *gauge = (struct gauge){hwcount_open(events, &options, &error)};
    if (error)
        return error;
    const hwcount_error *missing = hwcount_event(gauge->set, 0)->error;
    if (missing)
        return hwc_error_copy(missing);
    gauge->before = hwcount_snapshot_new(gauge->set);
    gauge->after = hwcount_snapshot_new(gauge->set);
    return gauge->before && gauge->after ? NULL : hwc_error_no_memory();
}

void gauge_close(struct gauge *gauge)
{
    hwcount_snapshot_free(gauge->before);
    hwcount_snapshot_free(gauge->after);
    hwcount_close(gauge->set);
    *gauge = (struct gauge){0};
}

void gauge_begin(const struct gauge *gauge)
{
    hwcount_read(gauge->set, gauge->before);
}

hwcount_value gauge_end(const struct gauge *gauge)
{
    hwcount_read(gauge->set, gauge->after);
    return hwcount_delta(gauge->before, gauge->after, 0);
}

HWC_NOINLINE hwcount_value gauge_spin(const struct gauge *gauge, uint64_t n)
{
    gauge_begin(gauge);
    spin(n);
    return gauge_end(gauge);
}
