#include "region/report.h"

#include "arch/wall.h"
#include "base/array.h"
#include "count/attributes.h"
#include "count/value.h"

#include <stdio.h>

enum { NEAR_COST_FACTOR = 5 };

static const struct hwc_path_sums *path_sums(const struct hwc_collection *collection, size_t path)
{
    static const struct hwc_path_sums none;
    return collection && path < collection->path_count ? &collection->paths[path] : &none;
}

/* Goes through the columns of one path. */
struct cursor {
    const struct hwc_sums *whole;
    const uint8_t *packed;
    struct hwc_loose_sums unpacked;
};

static void start_cursor(struct cursor *cursor, const struct hwc_collection *collection,
                         size_t path)
{
    const struct hwc_path_sums *sums = path_sums(collection, path);
    cursor->whole = sums->columns;
    cursor->packed = sums->packed_at ? collection->parts.bytes + sums->packed_at - 1 : NULL;
}

static const struct hwc_sums *next_column(struct cursor *cursor)
{
    static const struct hwc_sums none;
    if (!cursor->packed)
        return cursor->whole ? cursor->whole++ : &none;
    cursor->packed = hwc_sums_unpack(cursor->packed, &cursor->unpacked);
    return &cursor->unpacked.sums;
}

static uint64_t in_bucket(const struct hwc_sums *sums, uint64_t bucket)
{
    uint64_t index = bucket - sums->first_bucket;
    return index < sums->bucket_count ? sums->buckets[index] : 0;
}

static uint64_t new_in_bucket(const struct hwc_sums *now, const struct hwc_sums *then,
                              uint64_t bucket)
{
    return hwc_elapsed(in_bucket(now, bucket), in_bucket(then, bucket));
}

/* The value of that rank, from 1, among those that came after `then`. */
static uint64_t value_at(const struct hwc_sums *now, const struct hwc_sums *then, uint64_t rank)
{
    uint64_t bucket = now->first_bucket, last = now->first_bucket + now->bucket_count - 1;
    for (uint64_t below = 0; bucket < last && (below += new_in_bucket(now, then, bucket)) < rank;)
        bucket++;
    uint64_t middle = hwc_bucket_middle((uint32_t)bucket);
    return middle < now->min ? now->min : middle > now->max ? now->max : middle;
}

static void find_distribution(hwcount_figures *figures, const struct hwc_sums *now,
                              const struct hwc_sums *then)
{
    uint64_t count = 0;
    for (size_t i = 0; i < now->bucket_count; i++)
        count += new_in_bucket(now, then, now->first_bucket + i);
    figures->has_distribution = count;
    if (!count)
        return;
    /* Exact extremes are kept only for all time. */
    figures->min = then->bucket_count && then->min == now->min ? value_at(now, then, 1) : now->min;
    figures->max =
        then->bucket_count && then->max == now->max ? value_at(now, then, count) : now->max;
    figures->median = value_at(now, then, count - count / 2);
    figures->p99 = value_at(now, then, count - count / 100);
}

static hwcount_value find_total(const struct hwc_sums *now, const struct hwc_sums *then,
                                uint64_t count, const char *reason)
{
    uint64_t calls = hwc_elapsed(now->calls, then->calls);
    uint64_t blind = hwc_elapsed(now->blind_calls, then->blind_calls);
    if (now->flags & HWC_LANE_MISSING && (!(now->flags & HWC_LANE_COUNTS) || (blind && !calls)))
        return (hwcount_value){.reason = reason ? reason : "its thread could not count it"};
    if (!now->flags || (blind && !calls))
        return (hwcount_value){.status = HWCOUNT_NOT_SCHEDULED,
                               .reason = now->flags ? "other pinned events took its counter"
                                                    : "it belongs to another turn"};

    hwcount_value value = {.raw = count,
                           .enabled_ns = hwc_elapsed(now->enabled, then->enabled),
                           .running_ns = hwc_elapsed(now->running, then->running)};
    value = hwc_value_judge(value, !(now->flags & HWC_LANE_SOME_CORES));
    if (blind && hwcount_has_count(value.status)) {
        value.count = hwc_scale(value.count, calls + blind, calls);
        value.coverage *= (double)calls / (double)(calls + blind);
        value.status = HWCOUNT_ESTIMATED;
        value.reason = reason ? reason : "some calls had no counter";
    }
    return value;
}

static hwcount_figures find_figures(const struct hwc_sums *now, const struct hwc_sums *then,
                                    const char *reason)
{
    hwcount_figures figures = {
        .total = find_total(now, then, hwc_elapsed(now->total, then->total), reason),
        .uncorrected = find_total(now, then, now->uncorrected - then->uncorrected, reason).count,
    };
    figures.self = figures.total.count;
    if (hwcount_has_count(figures.total.status))
        find_distribution(&figures, now, then);
    return figures;
}

static uint64_t ticks_to_ns(uint64_t ticks)
{
    return hwc_scale(ticks, 1000000000, hwc_wall_ticks_per_second());
}

static void wall_to_ns(hwcount_figures *wall)
{
    uint64_t *const fields[] = {&wall->total.count, &wall->total.raw, &wall->self,
                                &wall->uncorrected, &wall->min,       &wall->median,
                                &wall->p99,         &wall->max};
    for (size_t i = 0; i < HWC_LENGTH(fields); i++)
        *fields[i] = ticks_to_ns(*fields[i]);
}

static hwcount_figures *figures_of(struct hwc_report *report, size_t path, size_t column)
{
    return column == HWC_WALL_COLUMN ? &report->regions[path].wall
                                     : &report->figures[path * report->events.length + column - 1];
}

static const hwcount_region_event *note_of(const struct hwc_report *report, size_t column)
{
    return column == HWC_WALL_COLUMN ? &report->public.wall : &report->event_notes[column - 1];
}

/* The report frees `text`, which may be NULL for want of memory. */
static const char *keep(struct hwc_report *report, char *text)
{
    char **kept = text ? HWC_APPEND(report->texts, report->text_count) : NULL;
    if (kept)
        return *kept = text;
    free(text);
    return NULL;
}

/* What is known of a path once all of its children have been seen. */
struct subtree {
    uint64_t inner_calls;
    bool is_shown;
    uint32_t first_child, next_sibling; /* indexes plus 1 */
};

static uint64_t new_calls(const struct hwc_report *report, const struct hwc_collection *since,
                          size_t path)
{
    return hwc_elapsed(path_sums(&report->collection, path)->calls, path_sums(since, path)->calls);
}

/* Children and parts have higher indexes than their regions, so going backwards meets them first.
 */
static void choose_shown(const struct hwc_report *report, const struct hwc_paths *paths,
                         const struct hwc_collection *since, struct subtree *subtrees)
{
    for (size_t i = paths->length; i-- > 0;) {
        subtrees[i].is_shown |=
            new_calls(report, since, i) || path_sums(&report->collection, i)->unfinished;
        const uint32_t above[] = {hwc_key_parent(&paths->items[i].key), paths->items[i].whole};
        for (size_t j = 0; j < HWC_LENGTH(above); j++)
            if (above[j] != HWC_NO_PATH)
                subtrees[above[j]].is_shown |= subtrees[i].is_shown;
    }
}

/* A thread's parts mostly follow each other, and then share one copy. */
static const char *keep_thread_name(struct hwc_report *report, const char *name)
{
    if (!report->latest_thread_name || strcmp(report->latest_thread_name, name) != 0)
        report->latest_thread_name = keep(report, strdup(name));
    return report->latest_thread_name;
}

static bool fill_region(struct hwc_report *report, const struct hwc_path *path, size_t index,
                        const struct hwc_collection *since)
{
    const struct hwc_collection *collection = &report->collection;
    hwcount_region *region = &report->regions[index];
    bool is_part = path->whole != HWC_NO_PATH;
    *region = (hwcount_region){
        .parent = hwc_key_parent(&path->key) == HWC_NO_PATH
                      ? NULL
                      : &report->regions[hwc_key_parent(&path->key)],
        .name = is_part ? report->regions[path->whole].name : keep(report, strdup(path->name)),
        .depth = path->depth,
        .calls = new_calls(report, since, index),
        .unfinished = path_sums(collection, index)->unfinished,
        .events = figures_of(report, index, 1),
        .thread_id = path->thread,
        .thread_name = is_part ? keep_thread_name(report, path->thread_name) : "",
    };
    struct cursor now, then;
    start_cursor(&now, collection, index);
    start_cursor(&then, since, index);
    for (size_t column = 0; column < collection->columns; column++)
        *figures_of(report, index, column) =
            find_figures(next_column(&now), next_column(&then), collection->reasons[column]);
    wall_to_ns(&region->wall);
    return region->name && region->thread_name;
}

static void weigh_against_cost(struct hwc_report *report, size_t path, uint64_t inner_calls)
{
    for (size_t column = 0; column < report->collection.columns; column++) {
        const hwcount_region_event *event = note_of(report, column);
        hwcount_figures *figures = figures_of(report, path, column);
        double cost = (double)report->regions[path].calls * (double)event->own_cost +
                      (double)inner_calls * (double)event->pair_cost;
        figures->near_cost = !event->corrected && figures->has_distribution &&
                             (double)figures->total.count < NEAR_COST_FACTOR * cost;
    }
}

static void fold_upwards(struct hwc_report *report, const struct hwc_paths *paths,
                         struct subtree *subtrees, uint32_t *first_root)
{
    for (size_t i = paths->length; i-- > 0;) {
        const struct hwc_path *path = &paths->items[i];
        hwcount_region *region = &report->regions[i];
        uint32_t parent = hwc_key_parent(&path->key);
        if (!subtrees[i].is_shown)
            continue;
        weigh_against_cost(report, i, subtrees[i].inner_calls);

        if (path->whole != HWC_NO_PATH) {
            region->next = report->regions[path->whole].threads;
            report->regions[path->whole].threads = region;
        } else {
            uint32_t *first = parent == HWC_NO_PATH ? first_root : &subtrees[parent].first_child;
            subtrees[i].next_sibling = *first;
            *first = (uint32_t)i + 1;
        }
        if (parent == HWC_NO_PATH)
            continue;
        subtrees[parent].inner_calls += subtrees[i].inner_calls + region->calls;
        for (size_t column = 0; column < report->collection.columns; column++) {
            uint64_t *self = &figures_of(report, parent, column)->self;
            uint64_t inner = figures_of(report, i, column)->total.count;
            *self -= inner < *self ? inner : *self;
        }
    }
}

static void link_depth_first(struct hwc_report *report, const struct hwc_paths *paths,
                             const struct subtree *subtrees, uint32_t first_root)
{
    const hwcount_region **link = &report->public.regions;
    for (uint32_t next = first_root; next;) {
        uint32_t at = next - 1;
        *link = &report->regions[at];
        link = &report->regions[at].next;
        for (next = subtrees[at].first_child; !next && at != HWC_NO_PATH;
             at = hwc_key_parent(&paths->items[at].key))
            next = subtrees[at].next_sibling;
    }
}

static hwcount_region_event describe(hwcount_event_info info, const struct hwc_lane *lane)
{
    hwcount_region_event event = {
        info.name,  info.generic,   info.mode,       info.unit,
        info.scale, lane->own_cost, lane->pair_cost, lane->flags & HWC_LANE_CORRECTED};
    if (lane->held_ns)
        event.held = hwc_value_judge((hwcount_value){.raw = lane->held_count,
                                                     .enabled_ns = lane->held_ns,
                                                     .running_ns = lane->held_ns},
                                     true);
    return event;
}

static void describe_events(struct hwc_report *report)
{
    const struct hwc_lane *lanes = report->collection.lanes;
    hwcount_region_event *wall = &report->public.wall;
    *wall = describe((hwcount_event_info){"wall", NULL, "all", "ns", 1}, &lanes[HWC_WALL_COLUMN]);
    wall->own_cost = ticks_to_ns(wall->own_cost);
    wall->pair_cost = ticks_to_ns(wall->pair_cost);
    for (size_t i = 0; i < report->events.length; i++)
        report->event_notes[i] = describe(hwc_event_info(&report->events.items[i]), &lanes[1 + i]);
    report->public.events = report->event_notes;
    report->public.event_count = report->events.length;
}

static const struct {
    const char *kind, *format;
    int limit;
} problem_texts[] = {
    [HWC_MISMATCHED_END] = {"mismatched-end", "an end matched no open region, and was ignored"},
    [HWC_TOO_DEEP] = {"too-deep", "regions nested more than %d deep are left out",
                      HWC_MAX_REGION_DEPTH},
    [HWC_NAME_TOO_LONG] = {"name-too-long", "regions with names of more than %d bytes are left out",
                           HWC_MAX_REGION_NAME},
    [HWC_TOO_MANY_REGIONS] = {"too-many-regions",
                              "a thread's regions past its first %d are left out",
                              HWC_MAX_THREAD_REGIONS},
    [HWC_OUT_OF_ROOM] = {"out-of-room", "memory ran out, so regions or extreme calls are left out"},
    [HWC_LEFT_OPEN] = {"left-open", "a region was begun and not ended, so that call is left out"},
    [HWC_THREAD_UNMEASURED] = {"thread-unmeasured", "memory ran out, so a thread is left out"},
    [HWC_MEASURED_ELSEWHERE] = {"measured-elsewhere", "a process measured its regions itself"},
    [HWC_OTHER_VERSION] = {"other-version", "a process has a library of another version, and is "
                                            "left out. Fix: use the hwcount that came with it"},
    [HWC_DAMAGED] = {"damaged", "the program overwrote the memory that holds its regions, so they "
                                "may be wrong or missing"},
};

static bool describe_problems(struct hwc_report *report)
{
    struct hwc_collection *collection = &report->collection;
    for (const hwcount_region *region = report->public.regions; region; region = region->next)
        if (!hwc_collection_add_problem(collection, HWC_LEFT_OPEN, region->name,
                                        region->unfinished))
            return false;
    report->problems = calloc(collection->problem_count + 1, sizeof *report->problems);
    for (size_t i = collection->problem_count; report->problems && i-- > 0;) {
        const struct hwc_found_problem *found = &collection->problems[i];
        char message[160];
        snprintf(message, sizeof message, problem_texts[found->kind].format,
                 problem_texts[found->kind].limit);
        report->problems[i] =
            (hwcount_region_problem){report->public.problems, problem_texts[found->kind].kind,
                                     found->name, keep(report, strdup(message)), found->count};
        report->public.problems = &report->problems[i];
        if (!report->problems[i].message)
            return false;
    }
    return report->problems;
}

bool hwc_report_build(struct hwc_report *report, const struct hwc_paths *paths,
                      const struct hwc_collection *since)
{
    report->regions = calloc(paths->length + 1, sizeof *report->regions);
    report->figures = calloc(paths->length + 1, report->events.length * sizeof *report->figures);
    report->event_notes = calloc(report->events.length, sizeof *report->event_notes);
    struct subtree *subtrees = calloc(paths->length + 1, sizeof *subtrees);
    bool built = report->regions && report->figures && report->event_notes && subtrees;
    if (built)
        choose_shown(report, paths, since, subtrees);
    for (size_t i = 0; built && i < paths->length; i++)
        built = !subtrees[i].is_shown || fill_region(report, &paths->items[i], i, since);
    if (built) {
        uint32_t first_root = 0;
        describe_events(report);
        fold_upwards(report, paths, subtrees, &first_root);
        link_depth_first(report, paths, subtrees, first_root);
    }
    free(subtrees);
    return built && describe_problems(report);
}

void hwcount_region_report_free(hwcount_region_report *public)
{
    struct hwc_report *report = (struct hwc_report *)public;
    if (!report)
        return;
    for (size_t i = 0; i < report->text_count; i++)
        free(report->texts[i]);
    free(report->texts);
    free(report->regions);
    free(report->figures);
    free(report->event_notes);
    free(report->problems);
    hwc_events_free(&report->events);
    hwc_collection_free(&report->collection);
    free(report);
}
