/* A function's instructions, each with its source line and its samples. */
#pragma once

#include "profile/symbols/disassembly.h"
#include "profile/symbols/source_map.h"
#include "report/study.h"

struct listed_line {
    struct hwc_source_line source;
    const char *text; /* NULL if it cannot be read */
    struct hwc_weight weights[HWC_MAX_COLUMNS];
};

struct listed_instruction {
    const struct hwc_instruction *instruction;
    uint32_t line;
    struct hwc_weight *weights; /* a row of columns */
};

struct listing {
    const struct hwc_function *function;
    struct hwc_weight weights[HWC_MAX_COLUMNS];
    struct hwc_disassembly code;
    struct listed_instruction *instructions; /* one for each of the code's */
    struct listed_line *lines;               /* in order of first use */
    size_t line_count;
    struct hwc_weight *instruction_weights;
    struct hwc_strings strings;
};

/* Fails with the reason if the code of the function of that number cannot be had. Free it even
 * then. */
hwcount_error *listing_make(struct listing *listing, struct study *study, uint32_t number);
void listing_free(struct listing *listing);

void listing_print(const struct listing *listing, const struct study *study, FILE *stream);
/* As an element of an array. */
void listing_print_json(const struct listing *listing, const struct study *study, bool is_first,
                        FILE *stream);
