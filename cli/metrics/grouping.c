#include "metrics/grouping.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/idle_set.h"
#include "common/text.h"
#include "count/attributes.h"

/* Marks a metric whose inputs may be anywhere in the list. */
#define NO_GROUP SIZE_MAX

struct layout {
    struct hwc_names list; /* the name of every event so far; "" for one that is no input */
    char *text;            /* the same, with braces */
};

/* The last, since a group's events are the latest when its metrics look for them. */
static size_t place_of(const struct hwc_names *list, const char *name)
{
    for (size_t i = list->length; i-- > 0;)
        if (strcmp(list->items[i], name) == 0)
            return i;
    return list->length;
}

static bool fits_at_once(const char *events)
{
    hwcount_set *set = events ? open_idle_set(events) : NULL;
    bool fits = hwcount_turn_count(set) <= 1;
    hwcount_close(set);
    return fits;
}

static char *joined(const struct hwc_names *names)
{
    char *text = NULL;
    for (size_t i = 0; i < names->length; i++)
        text_append(&text, ",", names->items[i]);
    return text;
}

static bool count_alike(const struct hwc_event *a, const struct hwc_event *b)
{
    bool alike = a->encoding_count == b->encoding_count && !strcmp(a->boxes, b->boxes) &&
                 hwc_event_modes(a) == hwc_event_modes(b) &&
                 a->modifiers.guest == b->modifiers.guest && a->modifiers.host == b->modifiers.host;
    for (size_t i = 0; alike && i < a->encoding_count; i++) {
        const struct hwc_encoding *x = &a->encodings[i], *y = &b->encodings[i];
        alike = x->type == y->type && x->config == y->config && x->config1 == y->config1 &&
                x->config2 == y->config2;
    }
    return alike;
}

/* In {cycles}:k and in cs/name=cycles/, an event has the name of an input and is something else. */
static bool is_what_it_is_called(const struct metric_plan *plan, struct hwc_event *event)
{
    struct hwc_event_list named;
    hwcount_error_free(hwc_catalog_parse(plan->chooser.catalog, event->name, &named));
    if (plan->covers_cpus && named.length) {
        hwc_event_cover_cpu(event);
        hwc_event_cover_cpu(named.items);
    }
    bool is_it = named.length == 1 && count_alike(event, named.items);
    hwc_events_free(&named);
    return is_it;
}

static bool is_input(const struct metric_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->length; i++) {
        const struct hwc_names *names = &plan->items[i].choice->formula.names;
        if (place_of(names, name) < names->length)
            return true;
    }
    return false;
}

static struct layout layout_of(const struct metric_plan *plan, const char *events)
{
    struct layout layout = {.text = events ? must_have(strdup(events)) : NULL};
    struct hwc_event_list list = {0};
    if (events)
        must_succeed(hwc_catalog_parse(plan->chooser.catalog, events, &list));
    for (size_t i = 0; i < list.length; i++) {
        struct hwc_event *event = &list.items[i];
        bool serves = is_input(plan, event->name) && is_what_it_is_called(plan, event);
        names_add(&layout.list, serves ? event->name : "");
    }
    hwc_events_free(&list);
    return layout;
}

/* Finds each input in the list, or adds it there. */
static void place_inputs(struct layout *layout, struct planned_metric *item)
{
    const struct hwc_names *names = &item->choice->formula.names;
    for (size_t i = 0; i < names->length; i++) {
        item->events[i] = place_of(&layout->list, names->items[i]);
        if (item->events[i] == layout->list.length && !is_wall_time(names->items[i])) {
            names_add(&layout->list, names->items[i]);
            text_append(&layout->text, ",", names->items[i]);
        }
    }
}

/* Leaves `group` as it was unless the inputs fit beside its events. */
static bool join_group(struct hwc_names *group, const struct choice *choice)
{
    size_t before = group->length;
    const struct hwc_names *names = &choice->formula.names;
    for (size_t i = 0; i < names->length; i++)
        if (choice->on_counters >> i & 1 && place_of(group, names->items[i]) == group->length)
            names_add(group, names->items[i]);
    HWC_AUTO_FREE char *events = joined(group);
    bool fits = group->length == before || fits_at_once(events);
    while (!fits && group->length > before)
        free(group->items[--group->length]);
    return fits;
}

/* Gives each metric the first group that has room. There is one for each, so the last is empty. */
static size_t find_group(struct hwc_names *groups, const struct choice *choice)
{
    for (size_t i = 0; choice->on_counters; i++) {
        if (join_group(&groups[i], choice))
            return i;
        if (!groups[i].length)
            break;
    }
    return NO_GROUP;
}

static void place_in_groups(struct layout *layout, struct metric_plan *plan)
{
    struct hwc_names groups[MAX_ASKED_METRICS] = {0};
    size_t group_of[MAX_ASKED_METRICS];
    for (size_t i = 0; i < plan->length; i++)
        group_of[i] = find_group(groups, plan->items[i].choice);

    for (size_t group = 0; group < plan->length && groups[group].length; group++) {
        HWC_AUTO_FREE char *members = joined(&groups[group]);
        HWC_AUTO_FREE char *braced = formatted("{%s}", members);
        text_append(&layout->text, ",", braced);
        for (size_t i = 0; i < groups[group].length; i++)
            names_add(&layout->list, groups[group].items[i]);
        for (size_t i = 0; i < plan->length; i++)
            if (group_of[i] == group)
                place_inputs(layout, &plan->items[i]);
    }
    for (size_t i = 0; i < plan->length; i++) {
        if (group_of[i] == NO_GROUP)
            place_inputs(layout, &plan->items[i]);
        hwc_names_free(&groups[i]);
    }
}

void add_inputs_in_groups(struct metric_plan *plan, char **events)
{
    struct layout layout = layout_of(plan, *events);
    plan->own_events = layout.list.length;
    bool needs_counters = false;
    for (size_t i = 0; i < plan->length; i++) {
        place_inputs(&layout, &plan->items[i]);
        needs_counters |= plan->items[i].choice->on_counters != 0;
    }
    if (needs_counters && !fits_at_once(layout.text)) {
        hwc_names_free(&layout.list);
        free(layout.text);
        layout = layout_of(plan, *events);
        place_in_groups(&layout, plan);
    }
    plan->added_events = layout.list.length - plan->own_events;
    hwc_names_free(&layout.list);
    free(*events);
    *events = layout.text;
}
