/* Hiding the secrets in a command before it is stored. */
#ifndef LAUNCHERS_COMMON_SECRETS_H
#define LAUNCHERS_COMMON_SECRETS_H

#include "launchers/common/words.h"

#define HIDDEN_VALUE "***"

/* Whether the value of this variable may be stored. The name is not ended at `length`. */
typedef bool variable_filter(const char *name, size_t length);

/* Hides the value of each variable that the command sets and `may_show` does not pass, the value of each
 * option whose name looks secret, and the credentials in URLs. */
void secrets_hide(struct words *command, variable_filter *may_show);
/* The same for text that a shell would read, with the rest left as it was typed. The caller frees it. */
char *secrets_hide_in_script(const char *script, variable_filter *may_show);

bool name_looks_secret(const char *name, size_t length);
bool text_holds_secret(const char *text); /* token=x, or a URL's credentials */

#endif
