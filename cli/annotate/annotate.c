/* `hwcount annotate`: its options, and the choice of functions. */
#include "annotate/annotate.h"

#include "annotate/listing.h"
#include "common/fail.h"
#include "common/json.h"
#include "profile/analysis/ranking.h"

enum { OPTION_JSON = FIRST_OWN_KEY, MAX_LISTINGS = 16 };

struct choice {
    uint32_t functions[MAX_LISTINGS];
    size_t count;
};

/* Those that match, hottest first; with no pattern, all. */
static struct choice choose_functions(struct study *study, const char *pattern)
{
    struct hwc_grouping grouping;
    struct hwc_tree tree;
    struct hwc_ranking ranking;
    hwc_grouping_init(&grouping, &study->selection, HWC_BY_FUNCTION);
    hwc_tree_of_callees(&tree, &grouping, false);
    hwc_rank_groups(&ranking, &tree, false);

    struct choice choice = {0};
    size_t matches = 0;
    for (size_t i = 0; i < ranking.length; i++) {
        uint32_t group = ranking.ranks[i].group;
        if ((!pattern || hwc_function_matches(pattern, grouping.names[group])) &&
            matches++ < MAX_LISTINGS)
            choice.functions[choice.count++] = grouping.groups.items[group].function;
    }
    if (pattern && matches > MAX_LISTINGS)
        hwc_strings_format(&study->profile.notes, "%zu functions match; the hottest %d are shown",
                           matches, MAX_LISTINGS);
    hwc_ranking_free(&ranking);
    hwc_tree_free(&tree);
    hwc_grouping_free(&grouping);
    return choice;
}

/* Gives how many of the chosen could be listed, up to `most`. The others get a note, or if only one
 * is wanted, the hottest of them does. */
static size_t make_listings(struct study *study, const struct choice *choice, size_t most,
                            struct listing *listings)
{
    size_t count = 0;
    for (size_t i = 0; i < choice->count && count < most; i++) {
        hwcount_error *error = listing_make(&listings[count], study, choice->functions[i]);
        if (!error) {
            count++;
            continue;
        }
        if (most > 1 || i == 0)
            hwc_strings_format(&study->profile.notes, "cannot annotate %s: %s",
                               listings[count].function->name, hwcount_error_message(error));
        hwcount_error_free(error);
        listing_free(&listings[count]);
    }
    return count;
}

static void print_listings(struct study *study, const struct listing *listings, size_t count,
                           bool as_json)
{
    FILE *stream = study_stream(study);
    if (as_json) {
        json_print_until_array(study_as_json(study), "functions", stream);
        for (size_t i = 0; i < count; i++)
            listing_print_json(&listings[i], study, i == 0, stream);
        json_print_rest(stream);
        return;
    }
    study_print_summary(study, stream);
    for (size_t i = 0; i < count; i++)
        listing_print(&listings[i], study, stream);
}

static int annotate_main(int argc, char **argv)
{
    static struct study study = {.filters.prefers_twins = true,
                                 .naming_options.detail = HWC_DETAIL_FUNCTIONS};
    const char *pattern = NULL;
    bool as_json = false;
    for (const struct option_spec *option;
         (option = options_next_or_operand(&annotate_subcommand, argc, argv));) {
        if (option->key == OPERAND && pattern)
            fail("annotate takes one FUNCTION. Fix: quote it, or put commas between several");
        if (option->key == OPERAND)
            pattern = optarg;
        else if (option->key == OPTION_JSON)
            as_json = true;
        else
            study_take_option(&study, option);
    }

    study_begin(&study, 0);
    struct choice choice = choose_functions(&study, pattern);
    if (!choice.count)
        hwc_strings_format(&study.profile.notes,
                           "no sample is in %s%s. hwcount report lists those that have some",
                           pattern ? "a function called " : "any function", pattern ? pattern : "");
    struct listing listings[MAX_LISTINGS];
    size_t count = make_listings(&study, &choice, pattern ? MAX_LISTINGS : 1, listings);
    if (count)
        print_listings(&study, listings, count, as_json);
    for (size_t i = 0; i < count; i++)
        listing_free(&listings[i]);
    study_end(&study);
    return count ? 0 : EXIT_ERROR;
}

const struct subcommand annotate_subcommand = {
    .name = "annotate",
    .summary = ANNOTATE_SUMMARY,
    .operands = "[FUNCTION]",
    .options =
        (const struct option_spec[]){
            STUDY_OPTIONS,
            {OPTION_JSON, "json", NULL, "print JSON"},
            {0},
        },
    .epilogue = "With no FUNCTION, takes the hottest. In a name, * stands for anything.\n"
                "Shares are of the function's own samples.\n",
    .failure_status = EXIT_ERROR,
    .run = annotate_main,
};
