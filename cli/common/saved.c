#include "common/saved.h"

#include <errno.h>
#include <json_util.h>
#include <stdarg.h>
#include <sys/stat.h>

enum { MAX_MEBIBYTES = 256 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void check_size(const struct saved_file *file, size_t size)
{
    if (size > (size_t)MAX_MEBIBYTES << 20)
        fail("%s is larger than the %d MiB that %s may be", file->path, MAX_MEBIBYTES, file->kind);
}

void saved_open(struct saved_file *file, const char *path, const char *kind)
{
    bool is_input = strcmp(path, "-") == 0;
    file->path = is_input ? "standard input" : path;
    file->kind = kind;
    file->stream = is_input ? stdin : fopen(path, "re");
    if (!file->stream)
        fail("cannot read %s: %s", path, strerror(errno));
    /* Parsing up to the limit could take gigabytes. */
    struct stat status;
    if (fstat(fileno(file->stream), &status) == 0)
        check_size(file, (size_t)status.st_size);
    file->tokener = must_have(json_tokener_new());
    file->document = NULL;
    file->gave_any = false;
    file->unread = (struct hwc_text){file->chunk};
}

void saved_close(struct saved_file *file)
{
    json_object_put(file->document);
    json_tokener_free(file->tokener);
    if (file->stream != stdin)
        fclose(file->stream);
}

void saved_reject(const struct saved_file *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char why[256];
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    fail("%s is not %s: %s", file->path, file->kind, why);
}

static bool has_more(struct saved_file *file)
{
    if (!file->unread.length)
        file->unread =
            (struct hwc_text){file->chunk, fread(file->chunk, 1, sizeof file->chunk, file->stream)};
    if (ferror(file->stream))
        fail("cannot read %s: %s", file->path, strerror(errno));
    return file->unread.length;
}

json_object *saved_next(struct saved_file *file)
{
    json_object_put(file->document);
    file->document = NULL;
    bool is_inside = false;
    for (size_t total = 0; has_more(file);) {
        check_size(file, total);
        struct hwc_text *text = &file->unread;
        if (!is_inside)
            hwc_text_skip(text, BYTE_ORDER_MARK);
        is_inside = is_inside || hwc_text_trim(*text).length;
        json_object *root = json_tokener_parse_ex(file->tokener, text->start, (int)text->length);
        enum json_tokener_error error = json_tokener_get_error(file->tokener);
        if (error && error != json_tokener_continue)
            saved_reject(file, file->gave_any ? "there is more after its end (%s)" : "%s",
                         json_tokener_error_desc(error));
        size_t used = error ? text->length : json_tokener_get_parse_end(file->tokener);
        *text = (struct hwc_text){text->start + used, text->length - used};
        total += used;
        if (error)
            continue;
        if (!root)
            saved_reject(file, "it is null");
        file->gave_any = true;
        return file->document = root;
    }
    if (is_inside || !file->gave_any)
        saved_reject(file, is_inside ? "it is cut short" : "it is empty");
    return NULL;
}

void saved_check_schema(const struct saved_file *file, json_object *root, int schema)
{
    int found = json_object_get_int(saved_member(file, root, "schema", json_type_int));
    if (found != schema)
        fail("%s has schema %d, and this hwcount reads %d. Fix: upgrade hwcount, or save it again",
             file->path, found, schema);
}

json_object *saved_member(const struct saved_file *file, json_object *object, const char *key,
                          json_type type)
{
    json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    if (!json_object_is_type(value, type))
        saved_reject(file, "\"%s\" is missing, or is no %s", key, json_type_to_name(type));
    return value;
}

const char *saved_text(const struct saved_file *file, json_object *object, const char *key)
{
    return json_object_get_string(saved_member(file, object, key, json_type_string));
}

hwcount_status saved_status(const struct saved_file *file, json_object *object)
{
    const char *name = saved_text(file, object, "status");
    for (int status = HWCOUNT_COUNTED; status >= HWCOUNT_UNAVAILABLE; status--)
        if (hwc_text_is(hwc_text_trim(hwc_text_of(name)),
                        hwcount_status_name((hwcount_status)status)))
            return (hwcount_status)status;
    saved_reject(file, "there is no status '%s'", name);
}

uint64_t saved_count(const struct saved_file *file, json_object *value, const char *what)
{
    uint64_t count = json_object_get_uint64(value);
    /* json-c gives the largest count for any that is larger. */
    if (!json_object_is_type(value, json_type_int) || json_object_get_int64(value) < 0 ||
        count == UINT64_MAX)
        saved_reject(file, "%s is not a count: %.40s", what, json_object_to_json_string(value));
    return count;
}

bool saved_has(json_object *object, const char *key)
{
    return json_object_object_get(object, key) != NULL;
}

const char *saved_text_or(const struct saved_file *file, json_object *object, const char *key,
                          const char *otherwise)
{
    return saved_has(object, key) ? saved_text(file, object, key) : otherwise;
}

double saved_real_or(const struct saved_file *file, json_object *object, const char *key,
                     double otherwise)
{
    json_object *value = json_object_object_get(object, key);
    if (!value)
        return otherwise;
    double real = json_object_get_double(value);
    if (!(json_object_is_type(value, json_type_int) ||
          json_object_is_type(value, json_type_double)) ||
        !__builtin_isfinite(real))
        saved_reject(file, "\"%s\" is no number", key);
    return real;
}

uint64_t saved_count_or(const struct saved_file *file, json_object *object, const char *key,
                        uint64_t otherwise)
{
    json_object *value = json_object_object_get(object, key);
    return value ? saved_count(file, value, key) : otherwise;
}
