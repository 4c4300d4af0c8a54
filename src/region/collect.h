/* Adding up an arena's tracks by region. The arena is not trusted: its writers may be running,
 * killed, or scribbling on it. Time and memory stay in proportion to what it really holds. */
#pragma once

#include "region/arena.h"
#include "region/sums.h"

#define HWC_NO_PATH UINT32_MAX

/* A region, or one thread's part of one. Its index stays the same from one collection to the next,
 * and is above its parent's. */
struct hwc_path {
    struct hwc_key key; /* its parent is a path's index */
    hwc_offset track;   /* 0 for a whole region */
    uint32_t whole;     /* the region that it is a part of */
    uint32_t depth;
    uint32_t same_hash;
    char *name; /* of a whole region */
    pid_t thread;
    char thread_name[16];
};

struct hwc_paths {
    struct hwc_path *items;
    size_t length;
    uint32_t *chains;
    unsigned chain_bits;
};

void hwc_paths_free(struct hwc_paths *paths);

struct hwc_path_sums {
    uint64_t calls, unfinished;
    struct hwc_sums *columns; /* of a whole region */
    size_t packed_at;         /* of a part: where its columns begin, plus 1 */
};

struct hwc_found_problem {
    enum hwc_problem kind;
    char *name;
    uint64_t count;
};

struct hwc_collection {
    size_t columns;
    struct hwc_path_sums *paths; /* by index */
    size_t path_count;
    struct hwc_packed_sums parts; /* since there are as many as regions times threads */
    struct hwc_lane *lanes;       /* over all tracks; costs are the least */
    char **reasons;               /* by column; may be NULL */
    struct hwc_found_problem *problems;
    size_t problem_count;
};

/* `size` is how much of the arena has been written. False if memory is short. The collection
 * starts zeroed but for `columns`, and must be freed either way. */
bool hwc_collect(struct hwc_collection *collection, struct hwc_paths *paths,
                 struct hwc_arena *arena, uint64_t size, bool per_thread);

bool hwc_collection_add_problem(struct hwc_collection *collection, enum hwc_problem kind,
                                const char *name, uint64_t count);

void hwc_collection_free(struct hwc_collection *collection);
