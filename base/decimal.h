/* Numbers for JSON and CSV. A large run has tens of millions, and printf would take most of the time. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

#define DECIMAL_SIZE 32

/* Each fills `text`, with no NUL, and returns the length: 0 if the value is UNKNOWN or not finite. */
size_t decimal_integer(char text[DECIMAL_SIZE], int64_t value);
size_t decimal_seconds(char text[DECIMAL_SIZE], int64_t ns);  /* exact */
size_t decimal_number(char text[DECIMAL_SIZE], double value); /* to nine places */

#endif
