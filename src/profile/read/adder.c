#include "profile/read/adder.h"

enum { CACHE_SIZE = 1 << 17, BATCH_SIZE = 64 };

/* Callers that were seen lately, by a 64-bit hash of their addresses and mappings. */
struct known_stack {
    uint64_t hash;
    uint32_t number;
};

struct waiting_sample {
    struct hwc_location location;
    struct hwc_stack stack;
    struct hwc_tally tally;
    uint32_t tally_number;
    uint64_t period;
};

struct hwc_adder {
    struct hwc_profile *profile;
    size_t waiting_count;
    struct waiting_sample waiting[BATCH_SIZE];
    uint64_t hashes[HWC_MAX_DEPTH];
    struct known_stack cache[CACHE_SIZE];
};

struct hwc_adder *hwc_adder_new(struct hwc_profile *profile)
{
    struct hwc_adder *adder = hwc_zeroed(1, sizeof *adder);
    adder->profile = profile;
    return adder;
}

static struct hwc_location location_of(const struct hwc_address *address, uint32_t pid)
{
    const struct hwc_mapping *mapping = hwc_space_mapping(address->space, address->value);
    struct hwc_location location = {mapping ? (uint32_t)mapping->module->index : HWC_NONE,
                                    .place = address->value};
    if (mapping && mapping->module->kind == HWC_MODULE_ANONYMOUS)
        location.pid = pid;
    else if (mapping && mapping->module->kind != HWC_MODULE_KERNEL)
        location.place = hwc_mapping_offset(mapping, address->value);
    return location;
}

static struct known_stack *slot_for(struct hwc_adder *adder, uint64_t hash)
{
    return &adder->cache[hash % CACHE_SIZE];
}

/* Most samples share nearly all their callers with an earlier one. Hashing finds how many, without
 * a look into the tables for each frame. */
static uint32_t stack_of(struct hwc_adder *adder, const struct hwc_address *frames, size_t depth,
                         uint32_t pid)
{
    uint64_t *hashes = adder->hashes, hash = hwc_hash_seed;
    for (size_t i = depth; i-- > 0;)
        hashes[i] = hash = hwc_mix(hash ^ frames[i].value) + frames[i].salt;
    size_t unknown = 0;
    while (unknown < depth && slot_for(adder, hashes[unknown])->hash != hashes[unknown])
        unknown++;

    uint32_t number = unknown < depth ? slot_for(adder, hashes[unknown])->number : HWC_NONE;
    for (size_t i = unknown; i-- > 0;) {
        struct hwc_location location = location_of(&frames[i], pid);
        struct hwc_stack stack = {number, HWC_INTERN(adder->profile->locations, &location)};
        number = HWC_INTERN(adder->profile->stacks, &stack);
        *slot_for(adder, hashes[i]) = (struct known_stack){hashes[i], number};
    }
    return number;
}

struct hwc_leaf hwc_adder_leaf(struct hwc_adder *adder, const struct hwc_address *frames,
                               size_t depth, uint32_t pid)
{
    return (struct hwc_leaf){location_of(frames, pid), stack_of(adder, frames + 1, depth - 1, pid)};
}

/* The tables outgrow the CPU's caches. A step at a time, the misses of a batch overlap. */
static void add_waiting(struct hwc_adder *adder)
{
    struct hwc_profile *profile = adder->profile;
    struct waiting_sample *first = adder->waiting, *end = first + adder->waiting_count;
    for (struct waiting_sample *sample = first; sample < end; sample++)
        HWC_PREFETCH(profile->locations, &sample->location);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        sample->stack.location = HWC_INTERN(profile->locations, &sample->location);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        HWC_PREFETCH(profile->stacks, &sample->stack);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        sample->tally.stack = HWC_INTERN(profile->stacks, &sample->stack);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        HWC_PREFETCH(profile->tallies, &sample->tally);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        sample->tally_number = HWC_INTERN(profile->tallies, &sample->tally);
    while (profile->weight_count < profile->tallies.length)
        HWC_PUSH(profile->weights, profile->weight_count);
    for (struct waiting_sample *sample = first; sample < end; sample++)
        hwc_weight_add(&profile->weights[sample->tally_number],
                       (struct hwc_weight){1, sample->period});
    adder->waiting_count = 0;
}

void hwc_adder_add(struct hwc_adder *adder, struct hwc_leaf leaf, uint32_t thread, uint32_t event,
                   uint64_t period)
{
    adder->waiting[adder->waiting_count++] = (struct waiting_sample){
        leaf.location, {leaf.caller}, {.thread = thread, .event = event}, .period = period};
    if (adder->waiting_count == BATCH_SIZE)
        add_waiting(adder);
}

void hwc_adder_finish(struct hwc_adder *adder)
{
    add_waiting(adder);
    free(adder);
}
