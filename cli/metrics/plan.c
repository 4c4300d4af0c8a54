#include "metrics/plan.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/reasons.h"
#include "common/text.h"
#include "events/generic.h"
#include "metrics/grouping.h"

static bool is_in_group(const struct metric *metric, struct hwc_text name)
{
    return metric->group && hwc_text_is(name, metric->group);
}

static bool answers_to(const struct metric *metric, struct hwc_text name)
{
    return hwc_text_is(name, metric->name) || is_in_group(metric, name);
}

static _Noreturn void refuse_unknown(const struct book *book, struct hwc_text name)
{
    if (hwc_generic_find(name, &(struct hwc_encoding){0}))
        fail("%.*s is an event, not a metric. Fix: use -e", HWC_TEXT_ARGUMENTS(name));
    struct hwc_nearest nearest = hwc_nearest_to(name);
    book_offer_names(book, &nearest);
    hwcount_error *error =
        hwc_nearest_error(&nearest, "unknown metric '%.*s'%s", HWC_TEXT_ARGUMENTS(name),
                          nearest.count ? "" : ". Fix: see hwcount list metrics");
    const char *message = text_kept(hwcount_error_message(error));
    hwcount_error_free(error);
    fail("%s", message);
}

static bool simulation_would_give(const struct chooser *real, struct hwc_text name)
{
    struct chooser chooser = {real->book, real->catalog, .simulate = true};
    bool would = false;
    for (size_t i = 0; i < chooser.book->length && !would; i++)
        would = answers_to(&chooser.book->metrics[i], name) &&
                choose_formula(&chooser, &chooser.book->metrics[i])->text;
    chooser_free(&chooser);
    return would;
}

static struct planned_metric *add_once(struct metric_plan *plan, const struct metric *metric)
{
    for (size_t i = 0; i < plan->length; i++)
        if (plan->items[i].metric == metric)
            return &plan->items[i];
    if (plan->length == MAX_ASKED_METRICS)
        fail("-M takes at most %d metrics, with those of its groups", MAX_ASKED_METRICS);
    struct planned_metric *item = must_have(HWC_APPEND(plan->items, plan->length));
    *item = (struct planned_metric){metric, choose_formula(&plan->chooser, metric)};
    return item;
}

static void add_named(struct metric_plan *plan, struct hwc_text name, bool allow_missing)
{
    const struct metric *first = NULL, *end = plan->book.metrics + plan->book.length;
    bool gives_any = false;
    for (const struct metric *metric = plan->book.metrics; metric < end; metric++) {
        if (!answers_to(metric, name))
            continue;
        const struct choice *choice = choose_formula(&plan->chooser, metric);
        gives_any |= choice->text != NULL;
        if (!first || choose_formula(&plan->chooser, first)->is_for_other_chips)
            first = metric;
        if (!choice->is_for_other_chips || hwc_text_is(name, metric->name))
            add_once(plan, metric)->with_its_group |= is_in_group(metric, name);
    }
    if (!first)
        refuse_unknown(&plan->book, name);
    add_once(plan, first);
    if (!gives_any && !allow_missing)
        fail("cannot work out %.*s: %s%s", HWC_TEXT_ARGUMENTS(name),
             choose_formula(&plan->chooser, first)->why_not,
             simulation_would_give(&plan->chooser, name) ? SIMULATE_HINT : "");
}

struct metric_plan *metric_plan_new(struct metric_request request, char **events)
{
    struct metric_plan *plan = allocate(1, sizeof *plan);
    plan->covers_cpus = request.covers_cpus;
    book_add_built_in(&plan->book);
    book_add_users(&plan->book);
    for (size_t i = 0; i < plan->book.problems.length; i++)
        complain("%s", plan->book.problems.items[i]);

    struct hwc_catalog catalog = {.takes_sums = true};
    plan->chooser = (struct chooser){&plan->book, &catalog, request.simulate};
    for (struct hwc_text rest = hwc_text_of(request.names); rest.length;) {
        struct hwc_text name = hwc_text_cut(&rest, ',');
        if (name.length)
            add_named(plan, name, request.allow_missing);
    }
    if (!plan->length)
        fail("-M needs a metric, such as ipc. Fix: see hwcount list metrics");
    add_inputs_in_groups(plan, events);
    plan->chooser.catalog = NULL;
    hwc_catalog_free(&catalog);
    return plan;
}

void metric_plan_free(struct metric_plan *plan)
{
    if (!plan)
        return;
    chooser_free(&plan->chooser);
    book_free(&plan->book);
    free(plan->items);
    free(plan);
}
