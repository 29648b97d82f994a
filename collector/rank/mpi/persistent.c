#include "collector/rank/mpi/persistent.h"

#include "collector/rank/link.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKET_BITS = 12, MAX_REQUESTS = 1 << 18 };

struct entry {
    struct entry *next;
    intptr_t request;
    struct payload payload;
    struct operation operation;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *buckets[1 << BUCKET_BITS];
static size_t count;

/* The link to the request's entry, or the empty one at the end of its chain. */
static struct entry **link_to(word request)
{
    intptr_t key = abi_handle(request);
    struct entry **link = &buckets[(uint64_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];

    while (*link && (*link)->request != key)
        link = &(*link)->next;
    return link;
}

void persistent_remember(word request, struct payload payload, struct operation operation)
{
    pthread_mutex_lock(&lock);
    struct entry **link = link_to(request);
    if (!*link && count < MAX_REQUESTS && (*link = calloc(1, sizeof **link)) != NULL)
        ADD(count, 1);
    if (*link)
        **link = (struct entry){ (*link)->next, abi_handle(request), payload, operation };
    else
        STORE(record->bytes_lost, true);
    pthread_mutex_unlock(&lock);
}

void persistent_forget(word request)
{
    if (!LOAD(count))
        return;
    pthread_mutex_lock(&lock);
    struct entry **link = link_to(request), *entry = *link;
    if (entry) {
        *link = entry->next;
        STORE(count, count - 1);
    }
    pthread_mutex_unlock(&lock);
    free(entry);
}

bool persistent_find(word request, struct payload *payload, struct operation *operation)
{
    pthread_mutex_lock(&lock);
    const struct entry *entry = *link_to(request);
    if (entry) {
        *payload = entry->payload;
        *operation = entry->operation;
    }
    pthread_mutex_unlock(&lock);
    return entry != NULL;
}
