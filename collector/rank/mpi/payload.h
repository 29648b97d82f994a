/* How many bytes a call's arguments name. Ask only after the call succeeded, and read only arguments that
 * the standard makes significant on this rank: the others may hold anything. */
#ifndef COLLECTOR_RANK_MPI_PAYLOAD_H
#define COLLECTOR_RANK_MPI_PAYLOAD_H

#include "collector/rank/mpi/traffic.h"
#include "collector/shared/calls.h"

struct payload {
    uint64_t bytes;
    int to; /* a world rank, TO_ELSEWHERE, or TO_NOBODY for all but point-to-point */
};

HOT int64_t payload_count(word count, unsigned form)
{
    return form & WIDE ? (intptr_t)count : word_int(count);
}

HOT uint64_t payload_bytes(int64_t count, word type)
{
    int64_t size = 0;

    if (count > 0 && abi_handle(type) != abi.is.datatype_null)
        abi.type_size(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* A count, with its type in the next argument. */
HOT uint64_t payload_buffer(const word *count, unsigned form)
{
    return payload_bytes(payload_count(count[0], form), count[1]);
}

/* For the rules from RULE_BCAST on. */
uint64_t payload_by_rule(enum call_rule rule, unsigned form, const word *a);

HOT struct payload payload_message(struct meter *meter, int64_t count, word type, word to, word comm)
{
    struct payload payload = { 0, TO_NOBODY };

    if (word_int(to) != abi.is.proc_null)
        payload = (struct payload){ payload_bytes(count, type),
                                    traffic_world_rank(&meter->traffic, comm, word_int(to)) };
    meter->waits.sent_bytes = payload.bytes;
    return payload;
}

HOT struct payload payload_of(struct meter *meter, enum call_rule rule, unsigned form, const word *a)
{
    switch (rule) {
    case RULE_SEND:
        return payload_message(meter, payload_count(a[1], form), a[2], a[3], a[5]);
    case RULE_SENDRECV:
        return payload_message(meter, payload_count(a[1], form), a[2], a[3], a[10]);
    case RULE_REPLACE:
        return payload_message(meter, payload_count(a[1], form), a[2], a[3], a[7]);
    case RULE_PARTITIONED:
        return payload_message(meter, word_int(a[1]) * payload_count(a[2], WIDE), a[3], a[4], a[6]);
    case RULE_BUFFER_1:
    case RULE_BUFFER_2:
    case RULE_BUFFER_3:
        return (struct payload){ payload_buffer(a + 1 + (rule - RULE_BUFFER_1), form), TO_NOBODY };
    default:
        return (struct payload){ rule >= RULE_BCAST ? payload_by_rule(rule, form, a) : 0, TO_NOBODY };
    }
}

#endif
