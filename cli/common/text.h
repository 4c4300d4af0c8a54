/* Other people's text, made safe for where it goes. Results are the caller's to free. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* NULL if memory is short. */
__attribute__((format(printf, 1, 0))) char *text_vformat(const char *format, va_list arguments);

/* Whether it is all printable ASCII, which the next two leave as it is. */
bool text_is_plain(const char *text);

/* With U+FFFD for each byte that is not UTF-8. */
char *text_as_utf8(const char *text);

/* With \xNN for each byte that is not printable UTF-8. */
char *text_for_terminal(const char *text);

/* The columns that a result of text_for_terminal takes. */
size_t text_width(const char *text);

/* The length of its start, of at most that many bytes, that splits no character. */
int text_cut_length(const char *text, int most);

/* Words as they would be typed at a shell. */
char *text_as_command_line(char *const *words);

/* Adds `item` to a list that begins as NULL. */
void text_append(char **list, const char *separator, const char *item);

/* A copy that lasts until exit, shared with equal texts. For the few reasons that recur. */
const char *text_kept(const char *text);
__attribute__((format(printf, 1, 2))) const char *text_keptf(const char *format, ...);

struct hwc_names;

/* Adds a copy. */
void names_add(struct hwc_names *names, const char *name);
