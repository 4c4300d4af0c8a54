/* Reading JSON that hwcount wrote earlier. Whatever does not fit fails the command, with the file's
 * name and the cause. */
#pragma once

#include "base/text.h"
#include "common/fail.h"

#include <hwcount.h>
#include <json_tokener.h>
#include <stdio.h>

struct saved_file {
    const char *path; /* "-" is standard input */
    const char *kind; /* completes "PATH is not ..." */

    FILE *stream;
    json_tokener *tokener;
    json_object *document;
    bool gave_any;
    struct hwc_text unread;
    char chunk[1 << 14];
};

void saved_open(struct saved_file *file, const char *path, const char *kind);
/* The calls that take a document apart stay usable. */
void saved_close(struct saved_file *file);

/* The next document, which lasts until the next call or the file is closed. NULL at the end,
 * which is never at the start. */
json_object *saved_next(struct saved_file *file);

PRINTF_LIKE(2, 3)
_Noreturn void saved_reject(const struct saved_file *file, const char *format, ...);

void saved_check_schema(const struct saved_file *file, json_object *root, int schema);

json_object *saved_member(const struct saved_file *file, json_object *object, const char *key,
                          json_type type);
const char *saved_text(const struct saved_file *file, json_object *object, const char *key);
hwcount_status saved_status(const struct saved_file *file, json_object *object);
uint64_t saved_count(const struct saved_file *file, json_object *value, const char *what);

/* For keys that may be absent or null. */
bool saved_has(json_object *object, const char *key);
const char *saved_text_or(const struct saved_file *file, json_object *object, const char *key,
                          const char *otherwise);
double saved_real_or(const struct saved_file *file, json_object *object, const char *key,
                     double otherwise);
uint64_t saved_count_or(const struct saved_file *file, json_object *object, const char *key,
                        uint64_t otherwise);
