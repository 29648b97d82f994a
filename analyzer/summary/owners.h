/* Whose run it is. What a run says of its user is a claim, and the owner of its file is the witness. */
#ifndef ANALYZER_SUMMARY_OWNERS_H
#define ANALYZER_SUMMARY_OWNERS_H

#include "analyzer/summary/run/digest.h"

/* Start it zeroed. It holds the text that owners_judge() gives to digests. */
struct owners {
    bool believes_all; /* whoever owns the file */
    int64_t last_uid;
    const char *last_name; /* of last_uid, if has_last; NULL if it has none */
    bool has_last;
    char **texts;
    size_t text_count;
};

/* Sets `user`, or `problem` if the run is passed off as another user's. */
void owners_judge(struct owners *owners, struct digest *digest);
void owners_clear(struct owners *owners);

#endif
