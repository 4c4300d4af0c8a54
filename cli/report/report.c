/* `hwcount report`: its options, and the way from a recording to a format. */
#include "report/report.h"

#include "base/text.h"
#include "common/fail.h"
#include "report/formats.h"

#include <unistd.h>

enum {
    OPTION_BY = FIRST_OWN_KEY,
    OPTION_TREE,
    OPTION_CALLERS,
    OPTION_FORMAT,
    OPTION_JSON,
    OPTION_FOCUS,
    OPTION_IGNORE,
    OPTION_PERCENT_LIMIT,
    OPTION_INLINE,
    OPTION_NO_INLINE,
    OPTION_FULL_NAMES,
    OPTION_KALLSYMS,
};

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_FOLDED, FORMAT_PPROF, FORMAT_HTML };

const char *const grouping_names[] = {"function", "line", "module", "thread", NULL};
static const char *const format_names[] = {"text", "json", "folded", "pprof", "html", NULL};
static void (*const printers[])(const struct view *) = {print_text, print_json, print_folded,
                                                        print_pprof, print_html};

/* Negative numbers stand for options that were not given. */
struct request {
    enum hwc_by by;
    enum shape shape;
    enum format format;
    double percent_limit;
    int inlined;
    bool full_names;
};

static unsigned choice(const struct option_spec *option, const char *const *names)
{
    char list[64] = "";
    for (unsigned i = 0; names[i]; i++) {
        if (hwc_text_is(hwc_text_trim(hwc_text_of(optarg)), names[i]))
            return i;
        hwc_string_append(list, sizeof list, "%s%s",
                          !i             ? ""
                          : names[i + 1] ? ", "
                                         : " or ",
                          names[i]);
    }
    fail("--%s takes %s, not '%s'", option->name, list, optarg);
}

static double percentage(const struct option_spec *option)
{
    char *end;
    double percent = strtod(optarg, &end);
    if (end == optarg || end[strspn(end, "% \t\r\n")] || !(percent >= 0 && percent <= 100))
        fail("--%s takes a number from 0 to 100, not '%s'", option->name, optarg);
    return percent;
}

static void take_option(struct request *request, struct study *study,
                        const struct option_spec *option)
{
    switch (option->key) {
    case OPTION_BY:
        request->by = choice(option, grouping_names);
        break;
    case OPTION_TREE:
        request->shape = request->shape == SHAPE_CALLERS ? SHAPE_CALLERS : SHAPE_CALLEES;
        break;
    case OPTION_CALLERS:
        request->shape = SHAPE_CALLERS;
        break;
    case OPTION_FORMAT:
        request->format = choice(option, format_names);
        break;
    case OPTION_JSON:
        request->format = FORMAT_JSON;
        break;
    case 'S':
        patterns_add(&study->filters.functions, optarg);
        break;
    case OPTION_FOCUS:
        patterns_add(&study->filters.focus, optarg);
        break;
    case OPTION_IGNORE:
        patterns_add(&study->filters.ignore, optarg);
        break;
    case OPTION_PERCENT_LIMIT:
        request->percent_limit = percentage(option);
        break;
    case OPTION_INLINE:
    case OPTION_NO_INLINE:
        request->inlined = option->key == OPTION_INLINE;
        break;
    case OPTION_FULL_NAMES:
        request->full_names = true;
        break;
    case OPTION_KALLSYMS:
        study->naming_options.kallsyms = optarg;
        break;
    default:
        study_take_option(study, option);
    }
}

static bool is_export(const struct request *request)
{
    return request->format != FORMAT_TEXT && request->format != FORMAT_JSON;
}

static void check_request(const struct request *request, const struct study *study)
{
    if (is_export(request) && (request->shape == SHAPE_CALLERS || request->percent_limit >= 0))
        fail("--format %s holds every stack, so it takes no --callers or --percent-limit",
             format_names[request->format]);
    if (request->format == FORMAT_PPROF && !study->output_path && isatty(STDOUT_FILENO))
        fail("pprof is a binary format. Fix: name a file with -o");
}

/* Debug information is slow to read, so the plain table does without. */
static void choose_detail(const struct request *request, struct study *study)
{
    const struct hwc_filters *filters = &study->filters;
    bool is_table = request->shape == SHAPE_TABLE && !is_export(request);
    bool shows_functions =
        request->by != HWC_BY_MODULE && !(request->by == HWC_BY_THREAD && is_table);
    struct hwc_naming_options *options = &study->naming_options;
    if (request->by == HWC_BY_LINE || request->format == FORMAT_PPROF)
        options->detail = HWC_DETAIL_LINES;
    else if (shows_functions || filters->functions.length || filters->focus.length ||
             filters->ignore.length)
        options->detail = HWC_DETAIL_FUNCTIONS;
    options->inlined =
        request->inlined >= 0 ? request->inlined : !is_table || request->by == HWC_BY_LINE;
    study->filters.prefers_twins = is_table && request->by == HWC_BY_LINE;
}

static double least_share(const struct request *request)
{
    if (request->percent_limit >= 0)
        return request->percent_limit / 100;
    if (request->shape == SHAPE_CALLERS)
        return 0.005;
    return request->format != FORMAT_TEXT ? 0 : request->shape == SHAPE_TABLE ? 0.001 : 0.005;
}

static void add_notes(const struct request *request, struct study *study)
{
    struct hwc_strings *notes = &study->profile.notes;
    const struct hwc_selection *selection = &study->selection;
    bool has_lines = false;
    for (size_t i = 0; i < study->naming.frame_count; i++)
        has_lines |= study->naming.frames[i].file != NULL;
    if (!study->profile.tallies.length)
        hwc_strings_format(notes, "%s has no samples", study->profile.recording.path);
    else if (request->by == HWC_BY_LINE && !has_lines)
        hwc_strings_keep(notes, "no source lines were found. Fix: compile with -g");
    else if (request->shape != SHAPE_TABLE && !selection->has_stacks)
        hwc_strings_format(notes, "%s has no call stacks of %s", study->profile.recording.path,
                           selection->columns[0].event->name);
    if (request->format == FORMAT_FOLDED && selection->column_count > 1)
        hwc_strings_format(notes, "folded stacks hold one event: these are of %s. -e picks another",
                           selection->columns[0].event->name);
}

static void print_grouped(const struct request *request, struct view view)
{
    struct hwc_grouping grouping;
    struct hwc_tree callees, callers = {0};
    hwc_grouping_init(&grouping, &view.study->selection, request->by);
    hwc_tree_of_callees(&callees, &grouping, request->shape == SHAPE_CALLEES);
    view.callees = &callees;
    if (request->shape == SHAPE_CALLERS)
        hwc_tree_of_callers(&callers, &callees, view.least_share);
    if (request->shape != SHAPE_TABLE)
        view.tree = request->shape == SHAPE_CALLERS ? &callers : &callees;
    printers[request->format](&view);
    hwc_tree_free(&callers);
    hwc_tree_free(&callees);
    hwc_grouping_free(&grouping);
}

static int report_main(int argc, char **argv)
{
    struct study study = {0};
    struct request request = {.percent_limit = -1, .inlined = -1};
    for (const struct option_spec *option; (option = options_next(&report_subcommand, argc, argv));)
        take_option(&request, &study, option);
    options_forbid_operands(&report_subcommand, argc, argv);
    check_request(&request, &study);
    choose_detail(&request, &study);

    bool shows_threads = request.by == HWC_BY_THREAD || request.format == FORMAT_PPROF;
    study_begin(&study, HWC_KEEP_STACKS | (shows_threads ? HWC_KEEP_THREADS : 0));
    add_notes(&request, &study);
    struct view view = {
        .study = &study,
        .least_share = least_share(&request),
        .full_names = request.full_names,
        .stream = study_stream(&study),
    };
    if (request.format == FORMAT_PPROF)
        print_pprof(&view);
    else
        print_grouped(&request, view);
    study_end(&study);
    return 0;
}

const struct subcommand report_subcommand = {
    .name = "report",
    .summary = REPORT_SUMMARY,
    .operands = "",
    .options =
        (const struct option_spec[]){
            {OPTION_BY, "by", "function|line|module|thread", "what a row is"},
            {OPTION_TREE, "tree", NULL, "a tree from callers to what they call"},
            {OPTION_CALLERS, "callers", NULL, "a tree from the samples to their callers"},
            {OPTION_FORMAT, "format", "text|json|folded|pprof|html", "what to write"},
            {OPTION_JSON, "json", NULL, "the same as --format json"},
            STUDY_OPTIONS,
            {'S', "functions", "NAMES", "only samples in these functions"},
            {OPTION_FOCUS, "focus", "NAMES", "only stacks with one of these; trees start there"},
            {OPTION_IGNORE, "ignore", "NAMES", "no stacks with one of these functions"},
            {OPTION_PERCENT_LIMIT, "percent-limit", "N", "hide rows below N% (0.1; in trees 0.5)"},
            {OPTION_INLINE, "inline", NULL, "show inlined functions, as all but the table do"},
            {OPTION_NO_INLINE, "no-inline", NULL, "count inlined code as its caller's"},
            {OPTION_FULL_NAMES, "full-names", NULL, "do not shorten long names"},
            {OPTION_KALLSYMS, "kallsyms", "FILE", "the recorded kernel's /proc/kallsyms"},
            {0},
        },
    .epilogue =
        "Reads the recordings of hwcount and of perf. In NAMES, commas separate, * stands for\n"
        "anything, and letter case does not matter.\n\n"
        "  hwcount report --by line\n"
        "  hwcount report --callers --focus malloc\n"
        "  hwcount report --format html -o profile.html\n",
    .failure_status = EXIT_ERROR,
    .run = report_main,
};
