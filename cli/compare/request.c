#include "compare/request.h"

#include "base/array.h"
#include "base/compiler.h"
#include "base/text.h"
#include "common/text.h"
#include "compare/formats.h"
#include "subcommands.h"

#include <limits.h>

enum { MAX_COMMANDS = 260 };

enum {
    SIMULATE = FIRST_LONG_KEY,
    FAIL_ABOVE,
    BUDGET,
    PREPARE,
    SHOW_OUTPUT,
    SAVE,
    BASELINE,
    JSON,
    MARKDOWN,
};

static const struct option_spec options[] = {
    {'e', "event", "EVENTS", "count these, as well as time and peak memory"},
    {SIMULATE, "simulate", NULL, "count with no PMU and no noise, under Valgrind"},
    {FAIL_ABOVE, "fail-above", "EVENT=N",
     "exit with 1 if EVENT, time or memory is surely up by over N%"},
    {'r', "runs", "RUNS", "run each command that often, not until the answer is clear"},
    {BUDGET, "budget", "SECONDS", "without -r, give up after this long for each command (10)"},
    {'w', "warmup", "RUNS", "first run each command that often, unmeasured (1)"},
    {PREPARE, "prepare", "COMMAND", "run this before every run, unmeasured"},
    {SHOW_OUTPUT, "show-output", NULL, "let the commands print"},
    {SAVE, "save", "FILE", "also write the results to FILE, as JSON"},
    {BASELINE, "baseline", "FILE", "compare with saved results, not with the first command"},
    {JSON, "json", NULL, "report as JSON"},
    {MARKDOWN, "markdown", NULL, "report as Markdown, for a pull request"},
    {0},
};

const struct subcommand compare_subcommand = {
    .name = "compare",
    .summary = "Tell whether commands differ in time, memory or counts",
    .operands = "'COMMAND'...",
    .options = options,
    .epilogue =
        "Examples:\n"
        "  hwcount compare 'gzip -c data' 'zstd -c data'\n"
        "  hwcount compare --simulate --save main.json ./app\n"
        "  hwcount compare --simulate --baseline main.json --fail-above instructions=2 ./app\n\n"
        "Exits with 1 if a limit is exceeded, and 2 if a command or hwcount fails.\n",
    .failure_status = EXIT_ERROR,
    .run = compare_main,
};

static const char *trimmed(struct hwc_text text)
{
    text = hwc_text_trim(text);
    HWC_AUTO_FREE char *copy = formatted("%.*s", HWC_TEXT_ARGUMENTS(text));
    return text_kept(copy);
}

static void add_limit(struct compare_request *request, const char *text)
{
    const char *equals = strrchr(text, '=');
    struct limit limit = {"", -1};
    if (equals) {
        struct hwc_text rest = hwc_text_of(equals + 1), number = hwc_text_cut(&rest, '%');
        if (!hwc_text_trim(rest).length && hwc_string_real(trimmed(number), &limit.percent) == 0)
            limit.name = trimmed((struct hwc_text){text, (size_t)(equals - text)});
    }
    if (!*limit.name || !(limit.percent >= 0 && limit.percent <= 1e9))
        fail("--fail-above takes EVENT=PERCENT, as in instructions=2 or time=7.5, not '%s'", text);
    *(struct limit *)must_have(HWC_APPEND(request->limits, request->limit_count)) = limit;
}

/* A comma ends a limit, except among the terms of an event such as cpu/event=1,umask=2/. The slash
 * of mem:0x10/8 or DC_miss/1 begins no terms. */
static size_t limit_length(const char *list)
{
    size_t length = strcspn(list, ",/");
    if (list[length] == '/' && !hwc_is_digit(list[length + 1]))
        length += 1 + strcspn(list + length + 1, "/");
    return length + strcspn(list + length, ",");
}

static void add_limits(struct compare_request *request, const char *list)
{
    do {
        size_t length = limit_length(list);
        add_limit(request, trimmed((struct hwc_text){list, length}));
        list += length;
    } while (*list++);
}

static void add_command(struct compare_request *request, const char *text)
{
    const char *command = trimmed(hwc_text_of(text));
    if (!*command)
        fail("command %zu is empty", request->command_count + 1);
    if (request->command_count == MAX_COMMANDS)
        fail("at most %d commands can be compared at once", MAX_COMMANDS);
    *(const char **)must_have(HWC_APPEND(request->commands, request->command_count)) = command;
}

static void take_option(struct compare_request *request, const struct option_spec *option)
{
    switch (option->key) {
    case OPERAND:
        add_command(request, optarg);
        break;
    case 'e':
        text_append(&request->events, ",", optarg);
        break;
    case SIMULATE:
        request->simulate = true;
        break;
    case FAIL_ABOVE:
        add_limits(request, optarg);
        break;
    case 'r':
        request->runs = (unsigned)option_number(option, optarg, 1, MAX_COMPARE_RUNS);
        break;
    case BUDGET:
        request->budget_s = (unsigned)option_number(option, optarg, 0, INT_MAX);
        break;
    case 'w':
        request->warmups = (unsigned)option_number(option, optarg, 0, MAX_COMPARE_RUNS);
        break;
    case PREPARE:
        request->prepare = optarg;
        break;
    case SHOW_OUTPUT:
        request->show_output = true;
        break;
    case SAVE:
        request->save_path = optarg;
        break;
    case BASELINE:
        request->baseline_path = optarg;
        break;
    case JSON:
    case MARKDOWN:
        if (request->print ==
            (option->key == JSON ? comparison_print_markdown : comparison_print_json))
            fail("choose one of --json and --markdown");
        request->print = option->key == JSON ? comparison_print_json : comparison_print_markdown;
        break;
    }
}

static void check_combination(const struct compare_request *request)
{
    if (!request->command_count)
        fail("there is nothing to compare: give commands, as in `hwcount compare 'ls' 'ls -l'`");
    if (request->limit_count && request->command_count == 1 && !request->baseline_path)
        fail("--fail-above needs something to compare with: a second command, or --baseline");
    if (request->limit_count && request->runs == 1 && !request->simulate)
        fail("--fail-above can't tell a change from noise in one run");
}

void compare_request_parse(struct compare_request *request, int argc, char **argv)
{
    *request =
        (struct compare_request){.warmups = 1, .budget_s = 10, .print = comparison_print_table};
    for (const struct option_spec *option;
         (option = options_next_or_operand(&compare_subcommand, argc, argv));)
        take_option(request, option);
    check_combination(request);
}

void compare_request_free(struct compare_request *request)
{
    free(request->commands);
    free(request->events);
    free(request->limits);
}
