/* From samples' addresses to a profile's locations, stacks and tallies. */
#pragma once

#include "profile/read/profile.h"

/* No record has room for more frames than this, whether in its chain or in a copy of the stack. */
enum { HWC_MAX_CHAIN = UINT16_MAX / sizeof(uint64_t) + 1, HWC_MAX_DEPTH = 2 * HWC_MAX_CHAIN + 1 };

struct hwc_address {
    const struct hwc_space *space;
    uint64_t salt; /* a hash of the space's version */
    uint64_t value;
};

/* A stack whose innermost frame has no number yet. */
struct hwc_leaf {
    struct hwc_location location;
    uint32_t caller;
};

struct hwc_adder;

struct hwc_adder *hwc_adder_new(struct hwc_profile *profile);

/* `frames` has the innermost first. */
struct hwc_leaf hwc_adder_leaf(struct hwc_adder *adder, const struct hwc_address *frames,
                               size_t depth, uint32_t pid);

void hwc_adder_add(struct hwc_adder *adder, struct hwc_leaf leaf, uint32_t thread, uint32_t event,
                   uint64_t period);

/* Until then the profile lacks the last samples. Frees `adder`. */
void hwc_adder_finish(struct hwc_adder *adder);
