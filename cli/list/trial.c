/* "Available" means that the event opened, just as `stat` would open it. */
#include "arch/arch.h"
#include "base/array.h"
#include "common/fail.h"
#include "count/attributes.h"
#include "list/rows.h"
#include "registers/spelling.h"

#include <hwcount.h>

/* The kernel takes tens of milliseconds to close a tracepoint, and has thousands. */
enum { MAX_TRACEPOINT_TRIALS = 16 };

struct trials {
    struct listing *listing;

    /* The PMUs that refuse whatever they are asked for. */
    struct closed_pmu {
        uint32_t type;
        const char *reason;
    } * closed;
    size_t closed_count;
};

static bool is_tracepoint(const struct row *row)
{
    return !strcmp(row->entry.group, "tracepoint");
}

static bool has_code(const struct hwc_event *event)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (event->encodings[i].is_part)
            return false;
    return !event->generic && event->kind != HWC_EVENT_TRACEPOINT &&
           event->kind != HWC_EVENT_POWERCAP;
}

/* With `by_fields`, as people read it; without, in words that any sysfs accepts. */
static const char *spell(struct listing *listing, const struct hwc_event *event, bool by_fields)
{
    char all[HWC_MAX_CORE_TYPES * HWC_SPELLING_SIZE] = "", one[HWC_SPELLING_SIZE];
    struct hwc_pmus *pmus = &listing->catalog.pmus;
    for (size_t i = 0; i < event->encoding_count; i++) {
        const struct hwc_encoding *encoding = &event->encodings[i];
        struct hwc_pmu *pmu;
        must_succeed(hwc_pmus_owner(pmus, event, encoding, &pmu));
        if (!pmu && !by_fields)
            return listing_text(listing, "r%" PRIx64, encoding->config);
        pmu = pmu ? pmu : hwc_pmus_core(pmus, 0);
        const uint64_t words[] = {encoding->config, encoding->config1, encoding->config2};
        hwc_code_spell_terms(by_fields ? pmu->data : NULL, pmu->name, words, one);
        hwc_string_append(all, sizeof all, "%s%s", i ? "," : "", one);
    }
    return listing_text(listing, "%s", all);
}

/* Gives NULL if all of `text` opened. A command's counters never start here, which costs least.
 * But only a thread's can count context switches without privilege; `stat` has rusage for that. */
static hwcount_error *open_and_close(const char *text, const struct hwc_event *event)
{
    hwcount_options options = {.size = sizeof options, .flags = HWCOUNT_ALLOW_MISSING};
    if (hwc_event_is_machine_wide(event))
        options.target = HWCOUNT_UNCORE;
    else if (!hwc_event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES))
        options.target = HWCOUNT_COMMAND;
    hwcount_error *error;
    hwcount_set *set = hwcount_open(text, &options, &error);
    for (size_t i = 0; !error && i < hwcount_event_count(set); i++) {
        const hwcount_error *own = hwcount_event(set, i)->error;
        if (own)
            error = hwc_error_copy(own);
    }
    hwcount_close(set);
    return error;
}

static bool closes_the_pmu(const hwcount_error *error)
{
    return error->cause == HWC_CAUSE_NO_PMU || error->cause == HWC_CAUSE_PARANOID ||
           error->cause == HWC_CAUSE_SECCOMP;
}

/* By its code, so that the vendor's file is not read again for each of its events. */
static const char *text_to_open(struct listing *listing, const struct row *row,
                                const struct hwc_event *event)
{
    if (!has_code(event))
        return row->name;
    const char *code = spell(listing, event, false);
    return hwc_arch_is_packed(event->encodings[0].config) ? listing_text(listing, "slots,%s", code)
                                                          : code;
}

static const char *why_it_does_not_open(struct trials *trials, const struct row *row,
                                        const struct hwc_event *event)
{
    bool is_hardware = event->kind == HWC_EVENT_CORE || event->kind == HWC_EVENT_UNCORE;
    uint32_t type = event->encodings[0].type;
    for (size_t i = 0; is_hardware && i < trials->closed_count; i++)
        if (trials->closed[i].type == type)
            return trials->closed[i].reason;

    hwcount_error *error = open_and_close(text_to_open(trials->listing, row, event), event);
    if (!error)
        return NULL;
    const char *reason = listing_text(trials->listing, "%s", error->message);
    if (is_hardware && closes_the_pmu(error))
        *(struct closed_pmu *)must_have(HWC_APPEND(trials->closed, trials->closed_count)) =
            (struct closed_pmu){type, reason};
    hwcount_error_free(error);
    return reason;
}

static void try_row(struct trials *trials, struct row *row)
{
    struct listing *listing = trials->listing;
    struct hwc_event_list list;
    hwcount_error *error = hwc_catalog_parse(&listing->catalog, row->name, &list);
    const struct hwc_event *event = list.items;
    bool is_here = !listing->catalog.pmus.stand_in;
    if (error || event->error) {
        row->reason = listing_text(listing, "%s", (error ? error : event->error)->message);
    } else {
        row->code = has_code(event) ? spell(listing, event, true) : NULL;
        row->some_cores_only = event->some_cores_only;
        row->reason = is_here ? why_it_does_not_open(trials, row, event) : NULL;
    }
    row->availability = !is_here ? NOT_TRIED : row->reason ? UNAVAILABLE : AVAILABLE;
    hwcount_error_free(error);
    hwc_events_free(&list);
}

const char *listing_try_name(struct listing *listing, const char *name)
{
    struct trials trials = {listing};
    struct row row = {.name = name};
    try_row(&trials, &row);
    free(trials.closed);
    return row.reason;
}

void listing_try(struct listing *listing)
{
    size_t tracepoints = 0;
    for (size_t i = 0; i < listing->row_count; i++)
        tracepoints += is_tracepoint(&listing->rows[i]);

    struct trials trials = {listing};
    for (size_t i = 0; i < listing->row_count; i++)
        if (tracepoints <= MAX_TRACEPOINT_TRIALS || !is_tracepoint(&listing->rows[i]))
            try_row(&trials, &listing->rows[i]);
    free(trials.closed);
    must_succeed(hwc_pool_error(&listing->tracepoints.pool));
}
