#include "report/study.h"

#include "common/fail.h"
#include "common/json.h"
#include "common/text.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

void patterns_add(struct hwc_patterns *patterns, const char *pattern)
{
    *HWC_PUSH(patterns->items, patterns->length) = pattern;
}

static const char *id_list(const struct option_spec *option)
{
    if (!*optarg || optarg[strspn(optarg, "0123456789, \t\r\n")])
        fail("--%s takes numbers with commas between, not '%s'", option->name, optarg);
    return optarg;
}

static const char *debug_folder(void)
{
    static char folder[PATH_MAX];
    if (!realpath(optarg, folder))
        fail("cannot find %s: %s", optarg, strerror(errno));
    return folder;
}

void study_take_option(struct study *study, const struct option_spec *option)
{
    switch (option->key) {
    case 'i':
        study->input = optarg;
        break;
    case 'o':
        study->output_path = optarg;
        break;
    case 'e':
        patterns_add(&study->filters.events, optarg);
        break;
    case OPTION_PID:
        patterns_add(&study->filters.pids, id_list(option));
        break;
    case OPTION_TID:
        patterns_add(&study->filters.tids, id_list(option));
        break;
    case 'c':
        patterns_add(&study->filters.thread_names, optarg);
        break;
    case 'd':
        patterns_add(&study->filters.modules, optarg);
        break;
    case OPTION_DEBUG_DIR:
        study->naming_options.debug.folder = debug_folder();
        break;
    case OPTION_DEBUGINFOD:
        if (!getenv("DEBUGINFOD_URLS"))
            fail("--debuginfod needs servers to ask. Fix: set DEBUGINFOD_URLS");
        study->naming_options.debug.debuginfod = true;
        break;
    }
}

static void check(hwcount_error *error)
{
    show_progress("");
    if (!error)
        return;
    const char *message = text_kept(hwcount_error_message(error));
    hwcount_error_free(error);
    fail("%s", message);
}

static void protect_input(const struct study *study)
{
    struct stat input, output;
    if (study->output_path && stat(study->input, &input) == 0 &&
        stat(study->output_path, &output) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
        fail("the report would overwrite the recording %s", study->input);
}

/* For the recording, a binary and its debug files. elfutils takes what it can't open for absent. */
static void require_descriptors(void)
{
    int pipes[3][2];
    for (size_t i = 0; i < LENGTH(pipes); i++)
        if (pipe(pipes[i]) < 0)
            fail("cannot open files: %s. Fix: raise ulimit -n", strerror(errno));
    for (size_t i = 0; i < LENGTH(pipes); i++) {
        close(pipes[i][0]);
        close(pipes[i][1]);
    }
}

void study_begin(struct study *study, unsigned keep)
{
    const struct hwc_filters *filters = &study->filters;
    if (filters->pids.length || filters->tids.length || filters->thread_names.length)
        keep |= HWC_KEEP_THREADS;
    study->input = study->input ? study->input : HWC_DEFAULT_RECORDING;
    protect_input(study);
    output_open(&study->output, study->output_path ? study->output_path : "-");
    require_descriptors();
    show_progress("reading samples");
    check(hwc_profile_read(&study->profile, study->input, keep));
    show_progress("reading symbols");
    hwc_name_locations(&study->naming, &study->profile, &study->naming_options);
    check(hwc_select(&study->selection, &study->profile, &study->naming, &study->filters));
}

static void show_notes(struct study *study)
{
    while (study->notes_shown < study->profile.notes.length)
        complain("%s", study->profile.notes.items[study->notes_shown++]);
}

/* On a terminal notes come last, where they stay in sight. A pipe may close before that. */
FILE *study_stream(struct study *study)
{
    FILE *stream = output_begin(&study->output);
    if (!isatty(fileno(stream)))
        show_notes(study);
    return stream;
}

void study_end(struct study *study)
{
    if (study->output.stream)
        output_end(&study->output);
    show_notes(study);
    output_close(&study->output);
    hwc_selection_free(&study->selection);
    hwc_naming_free(&study->naming);
    hwc_profile_free(&study->profile);
    hwc_filters_free(&study->filters);
}

static void print_precision(const struct hwc_profile_event *event, FILE *stream)
{
    if (event->can_skid && event->exact_samples)
        fprintf(stream, "; %s at the exact instruction",
                readable_share((double)event->exact_samples / (double)event->weight.samples).text);
    else if (event->can_skid && event->weight.samples)
        fputs("; not precise, so addresses may skid", stream);
    if (event->pair && !event->is_twin && event->pair->exact_samples) {
        HWC_AUTO_FREE char *twin = text_for_terminal(event->pair->name);
        fprintf(stream, ". -e %s has exact ones", twin);
    }
}

void study_print_summary(const struct study *study, FILE *stream)
{
    for (size_t i = 0; i < study->selection.column_count; i++) {
        const struct hwc_profile_event *event = study->selection.columns[i].event;
        struct hwc_weight selected = study->selection.columns[i].selected;
        HWC_AUTO_FREE char *name = text_for_terminal(event->name);
        fputs("  ", stream);
        if (selected.samples < event->weight.samples)
            fprintf(stream, "%s of ", readable_count(selected.samples).text);
        fprintf(stream, "%s sample%s of %s", readable_count(event->weight.samples).text,
                event->weight.samples == 1 ? "" : "s", name);
        if (selected.samples)
            fprintf(stream, event->counts_time ? " (%s)" : " (%s events)",
                    (event->counts_time ? readable_time : readable_count)(selected.count).text);
        print_precision(event, stream);
        fputc('\n', stream);
    }
}

struct readable column_share(const struct hwc_column *column, struct hwc_weight weight)
{
    if (!weight.samples)
        return (struct readable){""};
    return readable_share((double)weight.count / (double)column->selected.count);
}

json_object *study_as_json(const struct study *study)
{
    const struct hwc_selection *selection = &study->selection;
    uint64_t samples = 0;
    for (size_t i = 0; i < selection->column_count; i++)
        samples += selection->columns[i].selected.samples;

    json_object *report = json_new_object();
    json_set(report, "schema", json_count(1, true));
    json_set(report, "samples", json_count(samples, true));
    json_set(report, "lost", json_count(study->profile.lost, true));
    json_set(report, "throttled", json_count(study->profile.throttled, true));
    json_set(report, "damaged", json_flag(study->profile.is_damaged));
    json_object *notes = json_set_array(report, "notes");
    for (size_t i = 0; i < study->profile.notes.length; i++)
        json_append(notes, json_text(study->profile.notes.items[i]));
    json_object *events = json_set_array(report, "events");
    for (size_t i = 0; i < selection->column_count; i++) {
        const struct hwc_column *column = &selection->columns[i];
        json_object *event = json_append_object(events);
        json_set(event, "name", json_text(column->event->name));
        json_set(event, "samples", json_count(column->selected.samples, true));
        json_set(event, "count", json_count(column->selected.count, true));
        json_set(event, "unit", json_text(column->event->counts_time ? "ns" : NULL));
        json_set(event, "period", json_count(column->event->period, column->event->period));
        json_set(event, "exact", json_count(column->event->exact_samples, column->event->can_skid));
    }
    return report;
}
