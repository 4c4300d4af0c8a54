/* Sets that number their members from 0, in order of arrival. Zero is an empty set. */
#pragma once

#include "base/arithmetic.h"
#include "profile/memory.h"

#include <stdbool.h>
#include <string.h>

#define HWC_NONE UINT32_MAX

struct hwc_slot {
    uint32_t hash;
    uint32_t number; /* the member's, plus 1; 0 if the slot is free */
};

struct hwc_index {
    struct hwc_slot *slots;
    size_t size, room; /* `room` is for members */
};

/* Members are compared as bytes, so their type must have no padding. */
#define HWC_SET(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t length;                                                                             \
        struct hwc_index index;                                                                    \
    }

/* The number of `*member`, which is added if it is new. */
#define HWC_INTERN(set, member)                                                                    \
    hwc_intern(&(set).index, &(set).items, &(set).length, member, sizeof *(set).items)

/* The same, but HWC_NONE if it is new. */
#define HWC_FIND(set, member) hwc_find(&(set).index, (set).items, member, sizeof *(set).items)

/* Starts to fetch the memory that either will look at first. */
#define HWC_PREFETCH(set, member) hwc_prefetch(&(set).index, member, sizeof *(set).items)

#define HWC_SET_FREE(set) (free((set).items), free((set).index.slots))

/* Chosen at each start, so that no file can be made to collide. */
extern uint64_t hwc_hash_seed;

HWC_ALWAYS_INLINE uint64_t hwc_mix(uint64_t bits)
{
    hwc_uint128 product = (hwc_uint128)bits * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

HWC_ALWAYS_INLINE uint32_t hwc_hash(const void *bytes, size_t size)
{
    uint64_t hash = hwc_hash_seed;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = hwc_mix(hash ^ word);
    }
    return (uint32_t)(hash ^ hash >> 32);
}

void hwc_index_grow(struct hwc_index *index, void *items_address, size_t item_size);

/* The slot of `member`, or the free one where it belongs. */
HWC_ALWAYS_INLINE struct hwc_slot *hwc_index_probe(const struct hwc_index *index, const char *items,
                                                   const void *member, size_t size, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct hwc_slot *slot = &index->slots[at & (index->size - 1)];
        if (!slot->number ||
            (slot->hash == hash && memcmp(items + (slot->number - 1) * size, member, size) == 0))
            return slot;
    }
}

HWC_ALWAYS_INLINE void hwc_prefetch(const struct hwc_index *index, const void *member, size_t size)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[hwc_hash(member, size) & (index->size - 1)]);
}

HWC_ALWAYS_INLINE uint32_t hwc_find(const struct hwc_index *index, const void *items,
                                    const void *member, size_t size)
{
    if (!items)
        return HWC_NONE;
    return hwc_index_probe(index, items, member, size, hwc_hash(member, size))->number - 1;
}

HWC_ALWAYS_INLINE uint32_t hwc_intern(struct hwc_index *index, void *items_address, size_t *length,
                                      const void *member, size_t size)
{
    if (HWC_UNLIKELY(*length >= index->room))
        hwc_index_grow(index, items_address, size);
    char *items;
    memcpy(&items, items_address, sizeof items);
    uint32_t hash = hwc_hash(member, size);
    struct hwc_slot *slot = hwc_index_probe(index, items, member, size, hash);
    if (!slot->number) {
        memcpy(items + *length * size, member, size);
        *length += 1;
        *slot = (struct hwc_slot){hash, (uint32_t)*length};
    }
    return slot->number - 1;
}

/* Copies of strings, one of each. */
struct hwc_strings {
    char **items;
    size_t length;
    struct hwc_index index;
};

uint32_t hwc_strings_number(struct hwc_strings *strings, const char *string);

/* The set's own copy: equal strings have equal addresses. */
const char *hwc_strings_keep(struct hwc_strings *strings, const char *string);
HWC_PRINTF(2, 3)
const char *hwc_strings_format(struct hwc_strings *strings, const char *format, ...);

void hwc_strings_free(struct hwc_strings *strings);
