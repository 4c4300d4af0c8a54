/* Keeping the names that a JIT compiler writes down where a report would not look: in a /tmp of its
 * own, or under the id that it has in a container. */
#pragma once

#include "base/error.h"
#include "profile/id_map.h"

struct jit_maps {
    uint64_t stamp; /* tells this recording's copies from others */
    struct hwc_id_map by_pid;
    struct jit *items;
    size_t length;
};

/* For a process that has a sample in anonymous memory. */
void jit_maps_note(struct jit_maps *maps, uint32_t pid);

/* For a process that has ended, whose map is therefore whole. */
hwcount_error *jit_maps_keep(struct jit_maps *maps, uint32_t pid);

/* Keeps all that are left, and frees `maps`. Gives the first failure. */
hwcount_error *jit_maps_finish(struct jit_maps *maps);
