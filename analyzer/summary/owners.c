#include "analyzer/summary/owners.h"

#include "base/memory.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static const char *keep(struct owners *owners, char *text)
{
    owners->texts = must_grow(owners->texts, owners->text_count, sizeof *owners->texts);
    return owners->texts[owners->text_count++] = text;
}

/* A look-up may go over the network, and runs come ordered by owner. NULL for an id without a name. */
static const char *name_of(struct owners *owners, int64_t uid)
{
    if (!owners->has_last || owners->last_uid != uid) {
        const struct passwd *entry = getpwuid((uid_t)uid);

        owners->last_name = entry ? keep(owners, must_format("%s", entry->pw_name)) : NULL;
        owners->last_uid = uid;
        owners->has_last = true;
    }
    return owners->last_name;
}

/* A name that cannot be confirmed stands beside the id, so that it cannot pass for another user's. */
static const char *label_of(struct owners *owners, int64_t uid, const char *claimed)
{
    if (name_of(owners, uid))
        return name_of(owners, uid);
    return keep(owners, claimed ? must_format("%s (uid %" PRId64 ")", claimed, uid)
                                : must_format("uid %" PRId64, uid));
}

void owners_judge(struct owners *owners, struct digest *digest)
{
    /* Root and the reader own the copies that they made. */
    if (owners->believes_all || digest->owner == 0 || digest->owner == geteuid()) {
        if (!digest->user)
            digest->user = label_of(owners, digest->uid == UNKNOWN ? digest->owner : digest->uid, NULL);
        return;
    }
    /* In a container, a user may be root or have another id. */
    const bool is_own = digest->uid == digest->owner;

    if (is_own || digest->uid <= 0 || !digest->user
        || compare_names(digest->user, name_of(owners, digest->owner)) == 0)
        digest->user = label_of(owners, digest->owner, is_own ? digest->user : NULL);
    else
        digest->problem = keep(owners, must_format("it names the user %s, but the file belongs to %s",
                                                   digest->user, label_of(owners, digest->owner, NULL)));
}

void owners_clear(struct owners *owners)
{
    for (size_t i = 0; i < owners->text_count; i++)
        free(owners->texts[i]);
    free(owners->texts);
}
