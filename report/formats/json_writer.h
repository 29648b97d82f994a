/* JSON, written as it is made, and always valid UTF-8. It is indented on a terminal and compact elsewhere.
 * `key` is NULL for an element of an array. */
#ifndef REPORT_FORMATS_JSON_WRITER_H
#define REPORT_FORMATS_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Each opens the outermost object. The second escapes '<', so that the text can stand in a <script>. */
struct json *json_begin(FILE *out);
struct json *json_begin_in_html(FILE *out);
void json_end(struct json *json); /* closes the outermost object and frees `json` */

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_close(struct json *json); /* the innermost of either */

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
/* NULL, UNKNOWN, and numbers that are not finite become null. */
void json_text(struct json *json, const char *key, const char *text);
void json_int(struct json *json, const char *key, int64_t value);
void json_count(struct json *json, const char *key, size_t count);
void json_seconds(struct json *json, const char *key, int64_t ns);
void json_number(struct json *json, const char *key, double value);
void json_digits(struct json *json, const char *key, const char *digits, size_t length); /* null if none */

#endif
