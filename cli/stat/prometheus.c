/* Reports in Prometheus's text format: docs/clusters.md. */
#include "base/compiler.h"
#include "common/text.h"
#include "stat/regions.h"

#include <string.h>

enum { FAMILIES = FAMILY_FIRST_PART + PART_KINDS, NS_PER_S = 1000000000 };

/* `others` and then name="text", which the caller frees. */
static char *with_label(const char *others, const char *name, const char *text)
{
    HWC_AUTO_FREE char *valid = text_as_utf8(text);
    char *labels = allocate(strlen(others) + strlen(name) + 2 * strlen(valid) + sizeof ",=\"\"", 1);
    char *end = labels + sprintf(labels, "%s%s%s=\"", others, *others ? "," : "", name);
    for (const char *at = valid; *at; at++) {
        if (*at == '\\' || *at == '"' || *at == '\n')
            *end++ = '\\';
        *end++ = *at == '\n' ? 'n' : *at;
    }
    *end = '"';
    return labels;
}

static void add_label(char **labels, const char *name, const char *text)
{
    HWC_AUTO_FREE char *others = *labels;
    *labels = with_label(others, name, text);
}

static void add_number_label(char **labels, const char *name, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    add_label(labels, name, text);
}

/* A collector refuses series that two of its files share, so each has its file's name. */
static char *source_label(const struct request *request)
{
    HWC_AUTO_FREE char *name =
        formatted("%s", basename(request->output_path ? request->output_path : "-"));
    char *suffix = strrchr(name, '.');
    if (suffix && suffix > name && strcmp(suffix, ".prom") == 0)
        *suffix = '\0';
    return with_label("", "source", name);
}

static void take_values(struct exposition *exposition, unsigned family, char *labels,
                        const struct report *report, const hwcount_value *values)
{
    struct subject *subject =
        exposition_subject(exposition, family, labels, report->labels->length);
    for (size_t i = 0; i < subject->series_count; i++)
        series_add_interval(&subject->series[i], values[i]);
}

static char *part_labels(const char *source, const struct part *part)
{
    if (part->cgroup)
        return with_label(source, "cgroup", part->cgroup);
    char *labels = formatted("%s", source);
    for (enum part_kind kind = PART_SOCKET; kind <= part->kind; kind++)
        add_number_label(&labels, part_kind_name(kind), part_number(part, kind));
    return labels;
}

/* Wall time is a region's first series. */
static void take_region(struct exposition *exposition, const char *source,
                        const struct region_view *view, const hwcount_region *region)
{
    HWC_AUTO_FREE char *path = region_path(region);
    struct subject *subject = exposition_subject(
        exposition, FAMILY_REGION, with_label(source, "region", path), 1 + view->labels.length);
    subject->calls += region->calls;
    for (size_t i = 0; i < subject->series_count && i <= view->labels.length; i++)
        series_add_interval(&subject->series[i],
                            i ? region->events[i - 1].total : region->wall.total);
}

static void take_report(struct exposition *exposition, const char *source,
                        const struct report *report)
{
    const struct measurement *measurement = report->measurement;
    /* A sum over cgroups that come and go would not be of anything. */
    if (!request_follows_cgroups(report->request))
        take_values(exposition, FAMILY_TOTALS, formatted("%s", source), report,
                    measurement->values);
    for (size_t i = 0; i < measurement->thread_count; i++) {
        const struct thread_counts *thread = &measurement->threads[i];
        char *labels = with_label(source, "thread", thread->name);
        add_number_label(&labels, "tid", thread->id);
        take_values(exposition, FAMILY_THREAD, labels, report, thread->values);
    }
    for (size_t i = 0; i < measurement->part_count; i++) {
        const struct part *part = &measurement->parts[i];
        take_values(exposition, FAMILY_FIRST_PART + part->kind, part_labels(source, part), report,
                    part->values);
    }
    for (const hwcount_region *region = report->regions.first; region; region = region->next)
        take_region(exposition, source, &report->regions, region);
    exposition_sweep(exposition);
    exposition->intervals++;
}

/* The intervals have told all, except what only rusage knows. The file now stays as it is, so it
 * keeps the counters that had no count in the last of them. */
static void take_end(struct exposition *exposition, const struct report *report)
{
    for (size_t i = 0; i < exposition->subject_count; i++) {
        const struct subject *subject = exposition->subjects[i];
        for (size_t event = 0; event < subject->series_count; event++) {
            struct series_state *series = &subject->series[event];
            if (subject->family == FAMILY_TOTALS && report->labels->items[event].from_rusage)
                series_add_interval(series, report->measurement->values[event]);
            series->is_current = series->has_total;
        }
    }
}

/* How one event is printed. */
struct column {
    const struct label *label;
    char *labels; /* NULL for an event that was asked for twice, since no series may repeat */
};

struct columns {
    struct column *items;
    size_t length;
};

static bool is_in_nanoseconds(const struct label *label)
{
    return label->scale == 1 && strcmp(label->unit, "ns") == 0;
}

static void add_column(struct columns *columns, const struct label *label)
{
    char *labels = with_label("", "event", label->name);
    add_label(&labels, "mode", label->mode);
    if (label->machine_wide)
        add_label(&labels, "scope", "machine");
    if (*label->unit)
        add_label(&labels, "unit", is_in_nanoseconds(label) ? "seconds" : label->unit);
    for (size_t i = 0; labels && i < columns->length; i++) {
        if (columns->items[i].labels && strcmp(columns->items[i].labels, labels) == 0) {
            free(labels);
            labels = NULL;
        }
    }
    columns->items[columns->length++] = (struct column){label, labels};
}

static struct columns columns_of(const struct report *report, unsigned family)
{
    const struct labels *labels =
        family == FAMILY_REGION ? &report->regions.labels : report->labels;
    struct columns columns = {allocate(1 + labels->length, sizeof *columns.items)};
    if (family == FAMILY_REGION)
        add_column(&columns, &wall_label);
    for (size_t i = 0; i < labels->length; i++)
        add_column(&columns, &labels->items[i]);
    return columns;
}

static void print_total(FILE *stream, const struct label *label, hwc_uint128 total)
{
    if (is_in_nanoseconds(label))
        fprintf(stream, "%" PRIu64 ".%09" PRIu64 "\n", (uint64_t)(total / NS_PER_S),
                (uint64_t)(total % NS_PER_S));
    else if (label->scale == 1 && total <= UINT64_MAX)
        fprintf(stream, "%" PRIu64 "\n", (uint64_t)total);
    else
        fprintf(stream, "%.17g\n", (double)total * label->scale);
}

static void print_coverage(FILE *stream, double coverage)
{
    if (coverage == 1 || coverage == 0)
        fputs(coverage == 1 ? "1\n" : "0\n", stream);
    else
        fprintf(stream, "%.9g\n", coverage);
}

enum quantity { EVENTS, COVERAGE, CALLS };

static const struct {
    const char *name, *type, *help;
} quantities[] = {
    [EVENTS] = {"events_total", "counter", "Events so far, scaled up where coverage was below 1."},
    [COVERAGE] = {"coverage_ratio", "gauge", "The share of the last interval that was counted."},
    [CALLS] = {"calls_total", "counter", "Calls that have ended."},
};

static void print_subject(FILE *stream, const char *metric, const struct subject *subject,
                          const struct columns *columns, enum quantity quantity)
{
    if (quantity == CALLS) {
        fprintf(stream, "%s{%s} %" PRIu64 "\n", metric, subject->labels, subject->calls);
        return;
    }
    for (size_t i = 0; i < subject->series_count && i < columns->length; i++) {
        const struct series_state *series = &subject->series[i];
        const struct column *column = &columns->items[i];
        if (!column->labels || (quantity == EVENTS && !series->is_current))
            continue;
        const char *const pieces[] = {metric, "{", subject->labels, ",", column->labels, "} "};
        for (size_t piece = 0; piece < LENGTH(pieces); piece++)
            fputs_unlocked(pieces[piece], stream);
        if (quantity == EVENTS)
            print_total(stream, column->label, series->total);
        else
            print_coverage(stream, series->coverage);
    }
}

/* Each kind of subject has metrics of its own, so that a sum over one counts nothing twice. */
static char *metric_name(unsigned family, enum quantity quantity)
{
    if (family == FAMILY_TOTALS)
        return formatted("hwcount_%s", quantities[quantity].name);
    const char *kind = family == FAMILY_THREAD   ? "thread"
                       : family == FAMILY_REGION ? "region"
                                                 : part_kind_name(family - FAMILY_FIRST_PART);
    return formatted("hwcount_%s_%s", kind, quantities[quantity].name);
}

static void print_heading(FILE *stream, const char *metric, const char *type, const char *help)
{
    fprintf(stream, "# HELP %s %s\n# TYPE %s %s\n", metric, help, metric, type);
}

static void print_family(FILE *stream, const struct exposition *exposition,
                         const struct report *report, unsigned family)
{
    struct columns columns = columns_of(report, family);
    enum quantity last = family == FAMILY_REGION ? CALLS : COVERAGE;
    for (enum quantity quantity = 0; quantity <= last; quantity++) {
        HWC_AUTO_FREE char *metric = NULL;
        for (size_t i = 0; i < exposition->subject_count; i++) {
            if (exposition->subjects[i]->family != family)
                continue;
            if (!metric)
                print_heading(stream, metric = metric_name(family, quantity),
                              quantities[quantity].type, quantities[quantity].help);
            print_subject(stream, metric, exposition->subjects[i], &columns, quantity);
        }
    }
    for (size_t i = 0; i < columns.length; i++)
        free(columns.items[i].labels);
    free(columns.items);
}

/* For whoever opens the file to see why a counter is not in it. */
static void print_reasons(FILE *stream, const struct report *report)
{
    for (size_t i = 0; i < report->labels->length; i++) {
        hwcount_value value = report->measurement->values[i];
        if (hwcount_has_count(value.status) || !value.reason)
            continue;
        HWC_AUTO_FREE char *line =
            formatted("# No count of %s: %s", report->labels->items[i].name, value.reason);
        HWC_AUTO_FREE char *shown = text_for_terminal(line);
        fprintf(stream, "%s\n", shown);
    }
}

static void print_prometheus(struct printer *printer, FILE *stream, const struct report *report)
{
    struct exposition *exposition = &printer->exposition;
    HWC_AUTO_FREE char *source = source_label(report->request);
    if (report->interval || !exposition->intervals)
        take_report(exposition, source, report);
    else
        take_end(exposition, report);

    print_reasons(stream, report);
    print_heading(stream, "hwcount_intervals_total", "counter", "Intervals that have been read.");
    fprintf(stream, "hwcount_intervals_total{%s} %" PRIu64 "\n", source, exposition->intervals);
    for (unsigned family = 0; family < FAMILIES; family++)
        print_family(stream, exposition, report, family);
}

const struct format prometheus_format = {print_prometheus};
