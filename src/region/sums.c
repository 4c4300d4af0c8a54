#include "region/sums.h"

#include <string.h>

/* A packed number has seven bits in each byte, the lowest first. */
enum { MORE_FOLLOWS = 0x80, LONGEST_NUMBER = 10 };

#define PACKED_FIELDS(sums)                                                                        \
    {                                                                                              \
        &(sums)->flags, &(sums)->calls, &(sums)->blind_calls, &(sums)->uncorrected,                \
            &(sums)->total, &(sums)->enabled, &(sums)->running, &(sums)->min, &(sums)->max,        \
            &(sums)->first_bucket, &(sums)->bucket_count                                           \
    }

static bool widen(struct hwc_sums *sums, uint64_t first, uint64_t end)
{
    uint64_t old_end = sums->first_bucket + sums->bucket_count;
    first = sums->buckets && sums->first_bucket < first ? sums->first_bucket : first;
    end = old_end > end ? old_end : end;
    if (sums->buckets && end - first == sums->bucket_count)
        return true;
    uint64_t *wider = calloc(end - first, sizeof *wider);
    if (!wider)
        return false;
    if (sums->buckets)
        memcpy(wider + (sums->first_bucket - first), sums->buckets,
               sums->bucket_count * sizeof *wider);
    free(sums->buckets);
    sums->buckets = wider;
    sums->first_bucket = first;
    sums->bucket_count = end - first;
    return true;
}

bool hwc_sums_add(struct hwc_sums *sums, const struct hwc_sums *more)
{
    sums->flags |= more->flags;
    sums->calls += more->calls;
    sums->blind_calls += more->blind_calls;
    sums->uncorrected += more->uncorrected;
    sums->total += more->total;
    sums->enabled += more->enabled;
    sums->running += more->running;
    if (!more->bucket_count)
        return true;
    sums->min = sums->bucket_count && sums->min < more->min ? sums->min : more->min;
    sums->max = sums->max > more->max ? sums->max : more->max;
    if (!widen(sums, more->first_bucket, more->first_bucket + more->bucket_count))
        return false;
    uint64_t *buckets = sums->buckets + (more->first_bucket - sums->first_bucket);
    for (size_t i = 0; i < more->bucket_count; i++)
        buckets[i] += more->buckets[i];
    return true;
}

static uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= MORE_FOLLOWS; number >>= 7)
        *at++ = (uint8_t)(number | MORE_FOLLOWS);
    *at = (uint8_t)number;
    return at + 1;
}

static const uint8_t *get_number(const uint8_t *at, uint64_t *number)
{
    uint64_t low = 0;
    unsigned shift = 0;
    for (; *at & MORE_FOLLOWS; shift += 7)
        low |= (uint64_t)(*at++ - MORE_FOLLOWS) << shift;
    *number = low | (uint64_t)*at << shift;
    return at + 1;
}

bool hwc_sums_pack(struct hwc_packed_sums *packed, const struct hwc_sums *sums)
{
    const uint64_t *const fields[] = PACKED_FIELDS(sums);
    size_t needed = packed->length + (HWC_LENGTH(fields) + sums->bucket_count) * LONGEST_NUMBER;
    if (needed > packed->capacity) {
        uint8_t *larger = realloc(packed->bytes, 2 * needed);
        if (!larger)
            return false;
        packed->bytes = larger;
        packed->capacity = 2 * needed;
    }
    uint8_t *at = packed->bytes + packed->length;
    for (size_t i = 0; i < HWC_LENGTH(fields); i++)
        at = put_number(at, *fields[i]);
    for (size_t i = 0; i < sums->bucket_count; i++)
        at = put_number(at, sums->buckets[i]);
    packed->length = (size_t)(at - packed->bytes);
    return true;
}

const uint8_t *hwc_sums_unpack(const uint8_t *bytes, struct hwc_loose_sums *loose)
{
    uint64_t *const fields[] = PACKED_FIELDS(&loose->sums);
    for (size_t i = 0; i < HWC_LENGTH(fields); i++)
        bytes = get_number(bytes, fields[i]);
    loose->sums.buckets = loose->room;
    for (size_t i = 0; i < loose->sums.bucket_count; i++)
        bytes = get_number(bytes, &loose->room[i]);
    return bytes;
}
