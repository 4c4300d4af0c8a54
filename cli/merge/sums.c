#include "merge/sums.h"

#include "base/array.h"
#include "common/text.h"
#include "events/generic.h"

enum { MAX_EVENTS = 4096 };

/* Stands for null. */
#define NO_COUNT UINT64_MAX

static void add_part(uint64_t *total, bool *lacks, uint64_t part)
{
    *lacks |= part == NO_COUNT || __builtin_add_overflow(*total, part, total);
}

static void add_calls(struct sum *sum, const struct saved_file *file, json_object *figures)
{
    add_part(&sum->self, &sum->lacks_self, saved_count_or(file, figures, "self", NO_COUNT));
    add_part(&sum->raw, &sum->lacks_raw, saved_count_or(file, figures, "raw", NO_COUNT));
    sum->near_cost |= json_object_get_boolean(json_object_object_get(figures, "near_cost"));
    uint64_t least = saved_count_or(file, figures, "min", NO_COUNT);
    uint64_t greatest = saved_count_or(file, figures, "max", NO_COUNT);
    if (least == NO_COUNT || greatest == NO_COUNT)
        return;
    sum->least = !sum->has_calls || least < sum->least ? least : sum->least;
    sum->greatest = greatest > sum->greatest ? greatest : sum->greatest;
    sum->has_calls = true;
}

void sum_add(struct sum *sum, const struct roster *roster, const struct saved_file *file,
             json_object *figures, hwcount_status status)
{
    size_t source = roster->length - 1;
    double coverage = saved_real_or(file, figures, "coverage", hwcount_has_count(status));
    if (coverage < 0 || coverage > 1)
        saved_reject(file, "a coverage of %g is not from 0 to 1", coverage);
    if (!sum->given || coverage < sum->value.coverage)
        sum->value.coverage = coverage;
    if (!sum->given || status < sum->value.status) {
        const char *reason = saved_text_or(file, figures, "reason", NULL);
        free(sum->reason);
        sum->reason = reason ? must_have(strdup(reason)) : NULL;
        sum->value.status = status;
        sum->worst_source = source;
        sum->worst_count = 0;
    }
    sum->worst_count += status == sum->value.status;
    sum->given += !sum->given || source != sum->last_source;
    sum->last_source = source;
    sum->machine_wide |= strcmp(saved_text_or(file, figures, "scope", ""), "machine") == 0;
    if (!hwcount_has_count(status))
        return;
    tally_add(&sum->counts, source,
              saved_count(file, json_object_object_get(figures, "count"), "a counted value"));
    add_calls(sum, file, figures);
}

static void demote(struct sum *sum, hwcount_status status, char *reason)
{
    free(sum->reason);
    sum->reason = reason;
    sum->value.status = status < sum->value.status ? status : sum->value.status;
}

void sum_finish(struct sum *sum, const struct roster *roster, size_t ranks)
{
    tally_finish(&sum->counts);
    hwcount_value *value = &sum->value;
    if (sum->reason && sum->worst_count < sum->given) {
        HWC_AUTO_FREE char *name = source_name(&roster->sources[sum->worst_source]);
        demote(sum, value->status,
               sum->worst_count == 1
                   ? formatted("on %s, %s", name, sum->reason)
                   : formatted("on %s and %zu more, %s", name, sum->worst_count - 1, sum->reason));
    }
    if (sum->given < ranks) {
        demote(sum, HWCOUNT_UNAVAILABLE,
               formatted("only %zu of %zu ranks have it, in this mode", sum->given, ranks));
    } else if (roster->problems[OVERLAP].count || (sum->machine_wide && roster->hosts.are_shared)) {
        demote(sum, HWCOUNT_UNAVAILABLE,
               formatted("ranks counted the same hardware. Fix: count with one rank on each host"));
    } else if (sum->counts.overflowed) {
        demote(sum, HWCOUNT_UNAVAILABLE, formatted("the sum does not fit in 64 bits"));
    } else if (hwcount_has_count(value->status) && roster->length < roster->expected) {
        demote(sum, HWCOUNT_ESTIMATED, formatted("it is too low, since ranks are missing"));
        value->coverage *= (double)roster->length / (double)roster->expected;
    }
    value->coverage = value->status == HWCOUNT_UNAVAILABLE ? 0 : value->coverage;
    value->count = sum->counts.sum;
    value->reason = sum->reason;
}

/* Ratios find their events by this name. */
static const char *generic_name(const char *name)
{
    struct hwc_text rest = hwc_text_of(name);
    struct hwc_encoding encoding = {0};
    return hwc_generic_find(hwc_text_cut(&rest, ':'), &encoding)
               ? hwc_generic_name(encoding.type, encoding.config)
               : NULL;
}

/* Ranks mostly agree on the order, so the search begins at the event's own `position`. An event
 * that a rank lists twice has two labels. */
static size_t label_of(struct labels *labels, const bool *taken, size_t position,
                       const struct saved_file *file, json_object *event)
{
    const char *name = saved_text(file, event, "name");
    const char *mode = saved_text_or(file, event, "mode", "");
    const char *unit = saved_text_or(file, event, "unit", "");
    double scale = saved_real_or(file, event, "scale", 1);
    for (size_t i = 0; i < labels->length; i++) {
        size_t index = (position + i) % labels->length;
        const struct label *label = &labels->items[index];
        if (!taken[index] && hwc_text_is(hwc_text_of(name), label->name) &&
            strcmp(mode, label->mode) == 0 && strcmp(unit, label->unit) == 0 &&
            scale == label->scale)
            return index;
    }
    if (labels->length == MAX_EVENTS)
        fail("with %s, there are more than the %d events that can be merged", file->path,
             MAX_EVENTS);
    *(struct label *)must_have(HWC_APPEND(labels->items, labels->length)) =
        (struct label){.name = must_have(strdup(name)),
                       .unit = must_have(strdup(unit)),
                       .generic = generic_name(name),
                       .mode = text_kept(mode),
                       .scale = scale};
    return labels->length - 1;
}

static void make_room(struct sums *sums, const struct labels *labels)
{
    while (sums->length < labels->length)
        must_have(HWC_APPEND(sums->items, sums->length));
}

void sums_add(struct sums *sums, struct labels *labels, const struct roster *roster,
              const struct saved_file *file, json_object *object)
{
    json_object *events = saved_member(file, object, "events", json_type_array);
    size_t count = json_object_array_length(events);
    HWC_AUTO_FREE bool *taken = allocate(labels->length + count, sizeof *taken);
    for (size_t i = 0; i < count; i++) {
        json_object *event = json_object_array_get_idx(events, i);
        size_t index = label_of(labels, taken, i, file, event);
        taken[index] = true;
        make_room(sums, labels);
        sum_add(&sums->items[index], roster, file, event, saved_status(file, event));
    }
}

void sums_finish(struct sums *sums, const struct labels *labels, const struct roster *roster,
                 size_t ranks)
{
    make_room(sums, labels);
    for (size_t i = 0; i < sums->length; i++)
        sum_finish(&sums->items[i], roster, ranks);
}

void sums_free(struct sums *sums)
{
    for (size_t i = 0; i < sums->length; i++)
        free(sums->items[i].reason);
    free(sums->items);
}

hwcount_value *sums_values(const struct sums *sums)
{
    hwcount_value *values = allocate(sums->length, sizeof *values);
    for (size_t i = 0; i < sums->length; i++)
        values[i] = sums->items[i].value;
    return values;
}
