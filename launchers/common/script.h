/* Finding the script in an interpreter's command. */
#ifndef LAUNCHERS_COMMON_SCRIPT_H
#define LAUNCHERS_COMMON_SCRIPT_H

/* The name of the script or module, or NULL if `program` is no interpreter or ran none. Either argument may
 * be NULL. The caller frees the result. */
char *script_in_command(const char *program, const char *command);

#endif
