/* From the files of one entry to its record. */
#ifndef CLI_SUMMARY_DIGESTS_H
#define CLI_SUMMARY_DIGESTS_H

#include "cli/summary/record.h"

struct record *digests_of(const struct entry *entry); /* sealed; the caller frees it */

#endif
