/* From snapshots to values, each with the status that it deserves. */
#pragma once

#include "count/set.h"

static inline hwcount_value hwc_unavailable(const char *reason)
{
    return (hwcount_value){.status = HWCOUNT_UNAVAILABLE, .reason = reason};
}

static inline hwcount_value hwc_not_scheduled(const char *reason)
{
    return (hwcount_value){.status = HWCOUNT_NOT_SCHEDULED, .reason = reason};
}

static inline hwcount_value hwc_value_out_of_order(void)
{
    return hwc_unavailable("`after` was read before `before`, or before the last reset");
}

/* What a sum begins with. */
static inline hwcount_value hwc_value_nothing(void)
{
    return (hwcount_value){.status = HWCOUNT_COUNTED, .coverage = 1};
}

/* Puts the origin for a NULL `before`. Gives hwc_value_nothing, or why there can be no count. */
hwcount_value hwc_value_check(const hwcount_snapshot **before, const hwcount_snapshot *after,
                              size_t event);

/* The first place of that site or a later one; past the last if there is none. */
const struct hwc_place *hwc_first_place_from(const struct hwc_tally *tally, size_t site);

/* The raw count and times of one place between two snapshots. */
hwcount_value hwc_value_difference(const hwcount_snapshot *before, const hwcount_snapshot *after,
                                   struct hwc_place place);

/* Fills in what follows from `raw` and the times. Without `all_cores` the count is not scaled. */
hwcount_value hwc_value_judge(hwcount_value value, bool all_cores);
