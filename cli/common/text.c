#include "common/text.h"

#include "base/array.h"
#include "common/fail.h"
#include "os/files.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    return vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

struct character {
    size_t bytes; /* 0 if it is not UTF-8 */
    int columns;  /* negative if it is not printable */
};

static bool reorders_text(wchar_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Output is UTF-8 whatever the user's locale. Loading one takes time, which ASCII never pays. */
static struct character next_character(const char *text)
{
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return (struct character){1, first < ' ' || first == 0x7f ? -1 : 1};

    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t usual = uselocale(utf8);
    wchar_t code = 0;
    size_t bytes = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    struct character character = {0, -1};
    if (bytes >= 2 && bytes <= 4 && code <= 0x10ffff)
        character = (struct character){bytes, reorders_text(code) ? -1 : wcwidth(code)};
    uselocale(usual);
    return character;
}

bool text_is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static char *cleaned(const char *text, bool for_terminal)
{
    if (text_is_plain(text))
        return must_have(strdup(text));
    char *result = allocate(strlen(text) + 1, sizeof "\\xNN" - 1), *end = result;
    while (*text) {
        struct character character = next_character(text);
        if (for_terminal ? character.columns >= 0 : character.bytes > 0) {
            end = mempcpy(end, text, character.bytes);
            text += character.bytes;
        } else if (for_terminal) {
            end += sprintf(end, "\\x%02x", (unsigned char)*text++);
        } else {
            end = stpcpy(end, "\xef\xbf\xbd");
            text++;
        }
    }
    return result;
}

char *text_as_utf8(const char *text)
{
    return cleaned(text, false);
}

char *text_for_terminal(const char *text)
{
    return cleaned(text, true);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        struct character character = next_character(text);
        width += character.columns > 0 ? (size_t)character.columns : 0;
        text += character.bytes ? character.bytes : 1;
    }
    return width;
}

int text_cut_length(const char *text, int most)
{
    enum { LONGEST_CHARACTER = 4 };
    int length = (int)strnlen(text, (size_t)most);
    for (int i = 1; i < LONGEST_CHARACTER && length > 0 && (text[length] & 0xc0) == 0x80; i++)
        length--;
    return length;
}

char *text_as_command_line(char *const *words)
{
    char *line = NULL;
    size_t size;
    FILE *stream = must_have(open_memstream(&line, &size));
    for (char *const *word = words; *word; word++) {
        const char *quote = !**word || strpbrk(*word, " \t\n'\"\\$`*?[](){}<>|&;#~!") ? "'" : "";
        fprintf(stream, "%s%s", word == words ? "" : " ", quote);
        for (const char *at = *word; *at; at++)
            fprintf(stream, *at == '\'' ? "'\\%c'" : "%c", *at);
        fputs(quote, stream);
    }
    fclose(stream);
    return must_have(line);
}

void text_append(char **list, const char *separator, const char *item)
{
    char *earlier = *list;
    *list = formatted("%s%s%s", earlier ? earlier : "", earlier ? separator : "", item);
    free(earlier);
}

const char *text_kept(const char *text)
{
    static char **kept;
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (strcmp(kept[i], text) == 0)
            return kept[i];
    return *(char **)must_have(HWC_APPEND(kept, count)) = must_have(strdup(text));
}

const char *text_keptf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HWC_AUTO_FREE char *text = must_have(text_vformat(format, arguments));
    va_end(arguments);
    return text_kept(text);
}

void names_add(struct hwc_names *names, const char *name)
{
    *(char **)must_have(HWC_APPEND(names->items, names->length)) = must_have(strdup(name));
}
