#ifndef ANALYZER_SHELL_H
#define ANALYZER_SHELL_H

/* `word` as one word of a POSIX shell command, quoted only if it must be. The caller frees it. */
char *shell_quote(const char *word);

#endif
