/* A failure's message, on the caller's stack. It names the file and the cause; only the top level prints. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

struct error {
    char text[1024];
};

/* Returns -1, so that `return error_set(...)` fails a function. */
int error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
