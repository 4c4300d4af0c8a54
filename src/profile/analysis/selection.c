#include "profile/analysis/selection.h"

#include "base/options.h"
#include "base/text.h"

#include <stdio.h>

/* The whole comes first, since a name may have commas of its own. */
static bool list_matches(const char *list, const char *name)
{
    struct hwc_text rest = hwc_text_trim(hwc_text_of(list));
    if (hwc_text_is(rest, name) || hwc_text_matches(rest, name))
        return true;
    while (rest.length)
        if (hwc_text_matches(hwc_text_cut(&rest, ','), name))
            return true;
    return false;
}

static bool matches_until(const char *list, const char *name, const char *end)
{
    HWC_AUTO_FREE char *start = hwc_required(strndup(name, (size_t)(end - name)));
    return list_matches(list, start);
}

bool hwc_function_matches(const char *pattern, const char *name)
{
    if (list_matches(pattern, name))
        return true;
    int depth = 0;
    for (const char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return matches_until(pattern, name, at);
    }
    return false;
}

static bool event_name_matches(const char *pattern, const char *name)
{
    const char *modifiers = strrchr(name, ':');
    return list_matches(pattern, name) || (modifiers && matches_until(pattern, name, modifiers));
}

static bool event_matches(const char *pattern, const struct hwc_profile_event *event)
{
    return event_name_matches(pattern, event->name) ||
           (event->is_twin && event_name_matches(pattern, event->pair->name));
}

static bool any_matches(const struct hwc_patterns *patterns, const char *name,
                        bool (*matches)(const char *pattern, const char *name))
{
    for (size_t i = 0; i < patterns->length; i++)
        if (matches(patterns->items[i], name))
            return true;
    return patterns->length == 0;
}

static bool id_matches(const struct hwc_patterns *patterns, uint32_t id)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%u", id);
    return any_matches(patterns, digits, list_matches);
}

static hwcount_error *no_such_event(const struct hwc_profile *profile, const char *pattern)
{
    char names[512] = "";
    for (size_t i = 0; i < profile->event_count; i++)
        if (!profile->events[i].is_dummy)
            hwc_string_append(names, sizeof names, "%s%s", *names ? ", " : "",
                              profile->events[i].name);
    return HWC_BAD_ARGUMENT("%s has no event '%s'. It has %s", profile->recording.path, pattern,
                            names);
}

/* Both of a pair would show one thing twice. */
static bool yields_to_pair(const struct hwc_profile_event *event, const char *pattern,
                           bool prefers_twins)
{
    const struct hwc_profile_event *pair = event->pair;
    if (!pair || !event_matches(pattern, pair))
        return false;
    if (!event->weight.samples != !pair->weight.samples)
        return pair->weight.samples;
    return pair->is_twin == prefers_twins;
}

/* `wanted` gets, for each event, the place of the first pattern that it matches, from 1. */
static hwcount_error *want_events(const struct hwc_profile *profile, const char *list,
                                  bool prefers_twins, uint32_t *wanted, uint32_t *places)
{
    struct hwc_text rest = hwc_text_of(list);
    bool is_one_name = false;
    for (size_t i = 0; i < profile->event_count; i++)
        is_one_name |= hwc_text_is(rest, profile->events[i].name);
    do {
        struct hwc_text piece = hwc_text_cut(&rest, is_one_name ? '\0' : ',');
        HWC_AUTO_FREE char *pattern = hwc_required(strndup(piece.start, piece.length));
        bool is_found = false;
        ++*places;
        for (size_t i = 0; i < profile->event_count; i++) {
            if (!event_matches(pattern, &profile->events[i]) ||
                yields_to_pair(&profile->events[i], pattern, prefers_twins))
                continue;
            is_found = true;
            wanted[i] = wanted[i] ? wanted[i] : *places;
        }
        if (!is_found)
            return no_such_event(profile, pattern);
    } while (rest.length);
    return NULL;
}

/* False if there is no room for one that has samples. */
static bool add_columns(struct hwc_selection *selection, const uint32_t *wanted, uint32_t place,
                        bool with_samples, uint32_t *column_of_event)
{
    for (size_t i = 0; i < selection->profile->event_count; i++) {
        const struct hwc_profile_event *event = &selection->profile->events[i];
        if (wanted[i] != place || (event->weight.samples > 0) != with_samples ||
            (event->is_dummy && !with_samples))
            continue;
        if (selection->column_count == HWC_MAX_COLUMNS)
            return !with_samples;
        column_of_event[i] = (uint32_t)selection->column_count;
        selection->columns[selection->column_count++].event = event;
        selection->has_stacks |= event->has_stacks;
    }
    return true;
}

static hwcount_error *choose_columns(struct hwc_selection *selection,
                                     const struct hwc_filters *filters, uint32_t *column_of_event)
{
    const struct hwc_patterns *events = &filters->events;
    bool prefers_twins =
        filters->prefers_twins && !filters->focus.length && !filters->ignore.length;
    const struct hwc_profile *profile = selection->profile;
    HWC_AUTO_FREE uint32_t *wanted = hwc_zeroed(profile->event_count, sizeof *wanted);
    uint32_t places = 0;
    hwcount_error *error =
        events->length ? NULL : want_events(profile, "*", prefers_twins, wanted, &places);
    for (size_t i = 0; i < events->length && !error; i++)
        error = want_events(profile, events->items[i], prefers_twins, wanted, &places);
    if (error)
        return error;

    memset(column_of_event, 0xff, profile->event_count * sizeof *column_of_event);
    for (int with_samples = 1; with_samples >= 0; with_samples--)
        for (uint32_t place = 1; place <= places; place++)
            if (!add_columns(selection, wanted, place, with_samples, column_of_event))
                return HWC_BAD_ARGUMENT("a report shows at most %d events. Fix: choose with -e",
                                        HWC_MAX_COLUMNS);
    return selection->column_count
               ? NULL
               : HWC_BAD_ARGUMENT("%s has no event that takes samples", profile->recording.path);
}

enum mark { CHOSEN = 1, FOCUSED = 2, IGNORED = 4, INHERITED = FOCUSED | IGNORED };

static uint8_t *mark_functions(struct hwc_selection *selection, const struct hwc_filters *filters)
{
    size_t count = selection->naming->functions.length;
    uint8_t *marks = hwc_zeroed(count, sizeof *marks);
    if (filters->focus.length)
        selection->is_focus = hwc_zeroed(count, sizeof *selection->is_focus);
    for (size_t i = 0; i < count; i++) {
        const struct hwc_function *function = &selection->naming->functions.items[i];
        const char *module = hwc_module_name(selection->profile, function->module);
        if (any_matches(&filters->functions, function->name, hwc_function_matches) &&
            any_matches(&filters->modules, module, list_matches))
            marks[i] |= CHOSEN;
        if (any_matches(&filters->focus, function->name, hwc_function_matches))
            marks[i] |= FOCUSED;
        if (filters->ignore.length &&
            any_matches(&filters->ignore, function->name, hwc_function_matches))
            marks[i] |= IGNORED;
        if (selection->is_focus)
            selection->is_focus[i] = marks[i] & FOCUSED;
    }
    return marks;
}

/* A stack is chosen by its innermost function, and has the other marks of any. */
static uint8_t *mark_stacks(struct hwc_selection *selection, const struct hwc_filters *filters)
{
    const struct hwc_profile *profile = selection->profile;
    const struct hwc_naming *naming = selection->naming;
    HWC_AUTO_FREE uint8_t *of_function = mark_functions(selection, filters);
    HWC_AUTO_FREE uint8_t *of_location = hwc_zeroed(profile->locations.length, 1);
    for (size_t i = 0; i < profile->locations.length; i++) {
        struct hwc_frames frames = naming->of_location[i];
        for (uint32_t at = frames.first; at < frames.first + frames.count; at++)
            of_location[i] =
                (of_location[i] & INHERITED) | of_function[naming->frames[at].function];
    }
    uint8_t *marks = hwc_zeroed(profile->stacks.length, sizeof *marks);
    for (size_t i = 0; i < profile->stacks.length; i++) {
        struct hwc_stack stack = profile->stacks.items[i];
        marks[i] = of_location[stack.location];
        if (stack.caller != HWC_NONE)
            marks[i] |= marks[stack.caller] & INHERITED;
    }
    return marks;
}

hwcount_error *hwc_select(struct hwc_selection *selection, const struct hwc_profile *profile,
                          const struct hwc_naming *naming, const struct hwc_filters *filters)
{
    *selection = (struct hwc_selection){profile, naming};
    HWC_AUTO_FREE uint32_t *column_of_event = hwc_zeroed(profile->event_count, sizeof(uint32_t));
    hwcount_error *error = choose_columns(selection, filters, column_of_event);
    if (error)
        return error;

    HWC_AUTO_FREE bool *has_thread = hwc_zeroed(profile->threads.length, sizeof *has_thread);
    for (size_t i = 0; i < profile->threads.length; i++) {
        const struct hwc_thread *thread = &profile->threads.items[i];
        has_thread[i] = id_matches(&filters->pids, thread->pid) &&
                        id_matches(&filters->tids, thread->tid) &&
                        any_matches(&filters->thread_names, thread->name, list_matches);
    }
    HWC_AUTO_FREE uint8_t *marks = mark_stacks(selection, filters);
    selection->column_of_tally = hwc_zeroed(profile->tallies.length, sizeof(uint32_t));
    for (size_t i = 0; i < profile->tallies.length; i++) {
        struct hwc_tally tally = profile->tallies.items[i];
        bool is_kept = has_thread[tally.thread] && marks[tally.stack] == (CHOSEN | FOCUSED);
        uint32_t column = is_kept ? column_of_event[tally.event] : HWC_NONE;
        selection->column_of_tally[i] = column;
        if (column != HWC_NONE)
            hwc_weight_add(&selection->columns[column].selected, profile->weights[i]);
    }
    return NULL;
}

void hwc_selection_free(struct hwc_selection *selection)
{
    free(selection->column_of_tally);
    free(selection->is_focus);
}

void hwc_filters_free(struct hwc_filters *filters)
{
    struct hwc_patterns all[] = {filters->events,       filters->pids,    filters->tids,
                                 filters->thread_names, filters->modules, filters->functions,
                                 filters->focus,        filters->ignore};
    for (size_t i = 0; i < HWC_LENGTH(all); i++)
        free(all[i].items);
}
