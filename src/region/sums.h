/* What one column of a region adds up to, and a packed form for keeping many of them. */
#pragma once

#include "region/histogram.h"

#include <stdbool.h>
#include <stddef.h>

/* Zero is the sum of nothing. */
struct hwc_sums {
    uint64_t flags; /* enum hwc_lane_flag, of any track */
    uint64_t calls, blind_calls;
    uint64_t uncorrected, total, enabled, running;
    uint64_t min, max;
    uint64_t first_bucket, bucket_count;
    uint64_t *buckets;
};

/* Sums with room of their own for any histogram. */
struct hwc_loose_sums {
    struct hwc_sums sums;
    uint64_t room[HWC_BUCKETS];
};

/* The caller frees the buckets of `sums`. False if memory is short. */
bool hwc_sums_add(struct hwc_sums *sums, const struct hwc_sums *more);

/* Sums one after another, each number in as few bytes as it needs. Zero is empty. */
struct hwc_packed_sums {
    uint8_t *bytes;
    size_t length, capacity;
};

/* False if memory is short. */
bool hwc_sums_pack(struct hwc_packed_sums *packed, const struct hwc_sums *sums);

/* Gives where the next ones begin. */
const uint8_t *hwc_sums_unpack(const uint8_t *bytes, struct hwc_loose_sums *loose);
