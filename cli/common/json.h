/* Building JSON with json-c. Every call succeeds or fails the command. */
#pragma once

#include <json_object.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

json_object *json_new_object(void);

/* NULL gives null. Bytes that are not UTF-8 are replaced. */
json_object *json_text(const char *text);
json_object *json_flag(bool flag);
/* null unless `known`. */
json_object *json_count(uint64_t count, bool known);
json_object *json_real(double value, bool known);

/* Adds or replaces. `key` must outlive the object. */
void json_set(json_object *object, const char *key, json_object *value);
json_object *json_set_array(json_object *object, const char *key);
void json_append(json_object *array, json_object *value);
json_object *json_append_object(json_object *array);

/* While its text is kept, an object prints as it is now, at the cost of a copy. */
void json_keep_text(json_object *object, bool keep);

/* For an object whose last key is an array too large to build whole. These free what they print. */
void json_print_until_array(json_object *object, const char *key, FILE *stream);
void json_print_element(json_object *element, bool is_first, FILE *stream);
void json_print_next_array(const char *key, FILE *stream); /* `key` needs no escapes */
void json_print_rest(FILE *stream);
/* The same for an element that itself ends in such an array. */
void json_print_element_until_array(json_object *element, bool is_first, const char *key,
                                    FILE *stream);
void json_print_rest_of_element(FILE *stream);

/* Writes one line, and frees the object. */
void json_print(json_object *object, FILE *stream);
