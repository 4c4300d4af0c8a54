#include "common/json.h"

#include "base/compiler.h"
#include "common/fail.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

json_object *json_new_object(void)
{
    return must_have(json_object_new_object());
}

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    HWC_AUTO_FREE char *mended = text_is_plain(text) ? NULL : text_as_utf8(text);
    return must_have(json_object_new_string(mended ? mended : text));
}

json_object *json_flag(bool flag)
{
    return must_have(json_object_new_boolean(flag));
}

json_object *json_count(uint64_t count, bool known)
{
    return known ? must_have(json_object_new_uint64(count)) : NULL;
}

json_object *json_real(double value, bool known)
{
    /* Most are a coverage or scale of 1, and printf is slow with doubles. */
    if (known && value == 1)
        return must_have(json_object_new_double_s(1, "1.0"));
    return known && __builtin_isfinite(value) ? must_have(json_object_new_double(value)) : NULL;
}

void json_set(json_object *object, const char *key, json_object *value)
{
    if (json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT) != 0)
        must_have(NULL);
}

json_object *json_set_array(json_object *object, const char *key)
{
    json_object *array = must_have(json_object_new_array());
    json_set(object, key, array);
    return array;
}

void json_append(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) != 0)
        must_have(NULL);
}

json_object *json_append_object(json_object *array)
{
    json_object *object = json_new_object();
    json_append(array, object);
    return object;
}

static const char *text_of(json_object *object)
{
    return must_have(
        (void *)json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
}

void json_keep_text(json_object *object, bool keep)
{
    json_object_set_serializer(object, NULL, NULL, NULL);
    if (keep)
        json_object_set_serializer(object, json_object_userdata_to_json_string,
                                   must_have(strdup(text_of(object))), json_object_free_userdata);
}

static void print_all_but(json_object *object, size_t left_off, FILE *stream)
{
    const char *text = text_of(object);
    fwrite(text, 1, strlen(text) - left_off, stream);
    json_object_put(object);
}

void json_print_until_array(json_object *object, const char *key, FILE *stream)
{
    json_set_array(object, key);
    print_all_but(object, strlen("]}"), stream);
}

void json_print_element(json_object *element, bool is_first, FILE *stream)
{
    fputs(is_first ? "" : ",", stream);
    print_all_but(element, 0, stream);
}

void json_print_element_until_array(json_object *element, bool is_first, const char *key,
                                    FILE *stream)
{
    fputs(is_first ? "" : ",", stream);
    json_print_until_array(element, key, stream);
}

void json_print_rest_of_element(FILE *stream)
{
    fputs("]}", stream);
}

void json_print_next_array(const char *key, FILE *stream)
{
    fprintf(stream, "],\"%s\":[", key);
}

void json_print_rest(FILE *stream)
{
    fputs("]}\n", stream);
}

void json_print(json_object *object, FILE *stream)
{
    print_all_but(object, 0, stream);
    fputc('\n', stream);
}
