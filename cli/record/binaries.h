/* Holding open the files that processes map, and keeping copies of those that a report would not
 * find. */
#pragma once

#include "profile/unwind.h"
#include "record/bytes.h"
#include "record/jit_maps.h"

struct binaries {
    struct hwc_spaces *spaces;
    struct hwc_unwinder *unwinder; /* which reads them; may be NULL */
    struct binary *items;          /* by the module's index */
    size_t length;
    size_t *held; /* the indices of those that are open */
    size_t held_count;
    uint64_t tended_ns;
    uint64_t earliest_start; /* of any process, as a time_t */
    struct jit_maps jit_maps;
    hwcount_error *failure; /* the first, to open one or to keep a copy */
};

void binaries_init(struct binaries *binaries, struct hwc_unwinder *unwinder, bool all_start_now);

/* Applies the record, after giving it a build id or a stamp if it has neither. */
void binaries_map(struct binaries *binaries, struct hwc_mmap2_record *record);

/* Applies an EXIT. */
void binaries_end_thread(struct binaries *binaries, const struct hwc_task_record *record);

/* Notes the binaries that a chain of user addresses goes through. */
void binaries_note_chain(struct binaries *binaries, uint32_t pid, const uint64_t *addresses,
                         size_t length);

/* Now and then, copies what is sampled and out of reach, and closes what is of no more use. */
void binaries_tend(struct binaries *binaries, uint64_t now_ns);

/* Does so once more, and adds to the contents of the build id feature. */
void binaries_finish(struct binaries *binaries, struct bytes *build_ids);

void binaries_free(struct binaries *binaries);
