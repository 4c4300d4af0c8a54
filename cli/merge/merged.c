#include "merge/merged.h"

#include "region/layout.h"
#include "stat/counters.h"
#include "stat/ratios.h"

#include <search.h>

static int compare_regions(const void *a, const void *b)
{
    const struct merged_region *left = a, *right = b;
    if (left->parent != right->parent)
        return (uintptr_t)left->parent < (uintptr_t)right->parent ? -1 : 1;
    return strcmp(left->name, right->name);
}

static struct merged_region *child_of(struct merged *merged, struct merged_region *parent,
                                      const char *name)
{
    struct merged_region wanted = {.parent = parent, .name = (char *)name};
    struct merged_region **found = tfind(&wanted, &merged->region_index, compare_regions);
    if (found)
        return *found;

    struct merged_region *child = allocate(1, sizeof *child);
    child->parent = parent;
    child->name = must_have(strdup(name));
    child->depth = parent == &merged->root ? 0 : parent->depth + 1;
    *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = child;
    parent->last_child = child;
    must_have(tsearch(child, &merged->region_index, compare_regions));
    return child;
}

struct merged_region *merged_next_region(const struct merged_region *region)
{
    if (region->first_child)
        return region->first_child;
    while (region && !region->sibling)
        region = region->parent;
    return region ? region->sibling : NULL;
}

static void add_region(struct merged *merged, const struct saved_file *file, json_object *saved)
{
    json_object *path = saved_member(file, saved, "path", json_type_array);
    if (json_object_array_length(path) > HWC_MAX_REGION_DEPTH)
        saved_reject(file, "a region is nested more than %d deep", HWC_MAX_REGION_DEPTH);
    struct merged_region *region = &merged->root;
    for (size_t i = 0; i == 0 || i < json_object_array_length(path); i++) {
        json_object *name = json_object_array_get_idx(path, i);
        if (!json_object_is_type(name, json_type_string))
            saved_reject(file, "a region's path is no list of names");
        region = child_of(merged, region, json_object_get_string(name));
    }
    const struct roster *roster = &merged->roster;
    tally_add(&region->calls, roster->length - 1,
              saved_count(file, json_object_object_get(saved, "calls"), "calls"));
    region->unfinished += saved_count_or(file, saved, "unfinished", 0);
    json_object *wall = json_object_object_get(saved, "wall_ns");
    sum_add(&region->wall, roster, file, wall,
            saved_has(wall, "count") ? HWCOUNT_COUNTED : HWCOUNT_UNAVAILABLE);
    sums_add(&region->events, &merged->region_labels, roster, file, saved);
}

static int compare_mistakes(const void *a, const void *b)
{
    const hwcount_region_problem *left = a, *right = b;
    int order = strcmp(left->kind, right->kind);
    return order ? order : strcmp(left->name, right->name);
}

static void free_mistake(void *item)
{
    hwcount_region_problem *mistake = item;
    free((char *)mistake->kind);
    free((char *)mistake->name);
    free((char *)mistake->message);
    free(mistake);
}

static void add_mistake(struct merged *merged, const struct saved_file *file, json_object *saved)
{
    hwcount_region_problem *fresh = allocate(1, sizeof *fresh);
    fresh->kind = must_have(strdup(saved_text(file, saved, "kind")));
    fresh->name = must_have(strdup(saved_text(file, saved, "name")));
    fresh->message = must_have(strdup(saved_text(file, saved, "message")));
    hwcount_region_problem **kept =
        must_have(tsearch(fresh, &merged->mistake_index, compare_mistakes));
    (*kept)->count += saved_count_or(file, saved, "count", 1);
    if (*kept != fresh) {
        free_mistake(fresh);
        return;
    }
    if (merged->last_mistake)
        merged->last_mistake->next = fresh;
    else
        merged->mistakes = fresh;
    merged->last_mistake = fresh;
}

static void add_each(struct merged *merged, const struct saved_file *file, json_object *report,
                     const char *key,
                     void (*add)(struct merged *, const struct saved_file *, json_object *))
{
    if (!saved_has(report, key))
        return;
    json_object *items = saved_member(file, report, key, json_type_array);
    for (size_t i = 0; i < json_object_array_length(items); i++)
        add(merged, file, json_object_array_get_idx(items, i));
}

static void add_outcome(struct merged *merged, const struct saved_file *file, json_object *report)
{
    uint64_t exit_code = saved_count_or(file, report, "exit_code", 0);
    uint64_t signal = saved_count_or(file, report, "signal", 0);
    if (!merged->roster.problems[FAILED].count) {
        merged->exit_code = exit_code;
        merged->has_exit_code = saved_has(report, "exit_code");
        merged->signal = signal;
    }
    if (signal || exit_code)
        roster_note(&merged->roster, FAILED, "%s %" PRIu64,
                    signal ? "died of signal" : "exited with status", signal ? signal : exit_code);

    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (saved_has(report, resource_key(resource)))
            tally_add(&merged->resources[resource], merged->roster.length - 1,
                      saved_count_or(file, report, resource_key(resource), 0));
}

static void add_events(struct merged *merged, const struct saved_file *file, json_object *report)
{
    struct roster *roster = &merged->roster;
    sums_add(&merged->events, &merged->labels, roster, file, report);
    if (roster->length == 1)
        merged->first_event_count = merged->labels.length;
    for (size_t i = 0; i < merged->events.length; i++) {
        bool has_it = merged->events.items[i].last_source == roster->length - 1;
        if (has_it == (i < merged->first_event_count))
            continue;
        const struct label *label = &merged->labels.items[i];
        roster_note(roster, OTHER_EVENTS, "%s %s (%s), unlike %s", has_it ? "has" : "lacks",
                    label->name, label->mode, roster->sources[0].path);
        return;
    }
}

void merged_add(struct merged *merged, const struct saved_file *file, size_t position,
                json_object *report)
{
    if (saved_has(report, "across_ranks"))
        fail("%s is itself a merge, and its ranks might count twice. Fix: leave it out",
             file->path);
    if (!roster_admit(&merged->roster, file, position, report))
        return;
    add_outcome(merged, file, report);
    add_events(merged, file, report);
    add_each(merged, file, report, "regions", add_region);
    add_each(merged, file, report, "region_problems", add_mistake);
}

void merged_finish(struct merged *merged)
{
    struct roster *roster = &merged->roster;
    roster_finish(roster);
    ratios_bind(&merged->labels, NULL);
    ratios_bind(&merged->region_labels, NULL);
    sums_finish(&merged->events, &merged->labels, roster, roster->length);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        tally_finish(&merged->resources[resource]);
    for (struct merged_region *region = &merged->root; (region = merged_next_region(region));) {
        tally_finish(&region->calls);
        sum_finish(&region->wall, roster, region->calls.length);
        sums_finish(&region->events, &merged->region_labels, roster, region->calls.length);
    }
}

static void free_region(void *item)
{
    struct merged_region *region = item;
    sums_free(&region->events);
    free(region->wall.reason);
    free(region->name);
    free(region);
}

void merged_free(struct merged *merged)
{
    tdestroy(merged->region_index, free_region);
    tdestroy(merged->mistake_index, free_mistake);
    sums_free(&merged->events);
    labels_free(&merged->labels);
    labels_free(&merged->region_labels);
    roster_free(&merged->roster);
}

bool merged_resource_adds_up(enum resource resource)
{
    return resource == USER_TIME || resource == SYSTEM_TIME;
}

bool merged_resource(const struct merged *merged, enum resource resource, uint64_t *amount)
{
    const struct tally *tally = &merged->resources[resource];
    bool adds_up = merged_resource_adds_up(resource);
    *amount = adds_up ? tally->sum : tally->max;
    return tally->length == merged->roster.length && !(adds_up && tally->overflowed);
}

uint64_t merged_elapsed(const struct merged *merged)
{
    uint64_t elapsed;
    return merged_resource(merged, ELAPSED, &elapsed) ? elapsed : 0;
}
