/* The kernel's events behind a recording, on every task and CPU of the target. */
#pragma once

#include "profile/id_map.h"
#include "record/request.h"
#include "record/sampler.h"

struct samplers {
    const struct request *request;
    const struct rings *rings;
    struct sample_layout layout;
    bool kernel_counts_losses;

    struct sampler *items;
    size_t length;
    struct hwc_id_map by_id; /* from the kernel's ids to `items` */
    struct sampler tracker;  /* reports tasks and mappings */
    struct sampler witness;  /* runs whenever `items` would, if they had counters enough */

    bool may_miss_threads;
};

/* Changes are reported from now on, or from the exec of `child`. That exec also starts the
 * sampling, unless there is a delay. */
void samplers_open(struct samplers *samplers, const struct request *request,
                   const struct rings *rings, uint64_t register_mask, pid_t child);
void samplers_start(const struct samplers *samplers);
void samplers_stop(const struct samplers *samplers);
void samplers_close(struct samplers *samplers);

bool samplers_see_kernel(const struct samplers *samplers);
