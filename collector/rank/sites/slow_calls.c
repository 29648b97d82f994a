/* What a slow call tells of its site: how fast such a transfer can be, and whom it waited for. */
#include "collector/rank/mpi/waits.h"
#include "collector/rank/sites/sites.h"

#include <string.h>
#include <sys/param.h>

/* A receive's count is only the most that it takes. Where the same call also sends, that is the better guide.
 */
static uint64_t size_of_call(const struct meter_sites *own, enum call_id id, const word *a, uint64_t sent)
{
    const struct call_row *row = &call_rows[id];

    if (sent)
        return sent;
    if (row->rule == RULE_RECV || row->rule == RULE_BCAST)
        return sites_expected(a + 1, a[3], row->form);
    if (row->rule == RULE_SENDRECV)
        return sites_expected(a + 6, a[8], row->form);
    if (id == CALL_Mrecv || id == CALL_Mrecv_c)
        return payload_buffer(a + 1, row->form);
    if (row->form & (ONE_REQUEST | ALL_REQUESTS | ANY_REQUEST) || row->kind == KIND_ONE_SIDED)
        return own->batch_sent > SMALL_CALL_BYTES ? own->batch_sent
                                                  : MAX(own->batch_sent, own->batch_expected);
    return 0;
}

/* The one rank that the completed requests receive from, or failing any, send to. */
static int64_t partner_of_requests(struct waits *waits, unsigned form, const word *a)
{
    int64_t peers[2] = { TO_NOBODY, TO_NOBODY }; /* of sends, and of receives */

    for (int i = 0; i < waits->awaited_count && i < MAX_AWAITED; i++) {
        const struct open_request *request = waits->awaited[i] ? waits_find(waits, waits->awaited[i]) : NULL;
        const struct operation *operation = request ? &request->operation : NULL;

        if (!operation || operation->peer == TO_NOBODY
            || (form & ANY_REQUEST
                && (uintptr_t)abi_handle(abi_handle_at(a[1], (size_t)i)) == waits->awaited[i]))
            continue;
        if (operation->kind == WAIT_COLLECTIVE)
            return NO_PARTNER;
        int64_t *peer = &peers[operation->kind != WAIT_SEND];
        *peer = *peer == TO_NOBODY || *peer == operation->peer ? operation->peer : TO_ANYBODY;
    }
    return peers[peers[1] != TO_NOBODY];
}

/* Copies of the world count as the world. */
int64_t sites_communicator(enum call_id id, const word *a)
{
    const struct communicator *comm = comms_find(waits_comm_of(id, &call_rows[id], a));

    if (!comm)
        return NO_PARTNER;
    return comm->id == COMM_WORLD_ID || comm->size == record->world_size
               ? 0
               : (int64_t)comm->size << 32 | comm->id;
}

/* Negative if there is none, or there are several. */
static int64_t partner_of_call(struct waits *waits, enum call_id id, const word *a)
{
    const struct call_row *row = &call_rows[id];

    if (row->form & TOGETHER)
        return sites_communicator(id, a);
    if (row->form & (ONE_REQUEST | ALL_REQUESTS | ANY_REQUEST))
        return partner_of_requests(waits, row->form, a);
    if (!call_names_peer(row))
        return NO_PARTNER;
    const bool both_ways = row->rule == RULE_SENDRECV || row->rule == RULE_REPLACE;
    return waits->named[both_ways && waits->named[0].peer == TO_NOBODY].peer;
}

static void vote(struct site *site, int64_t partner, uint64_t ticks)
{
    if (site->partner == partner) {
        ADD(site->partner_lead, ticks);
    } else if (ticks > site->partner_lead) {
        STORE(site->partner_lead, ticks - site->partner_lead);
        STORE(site->partner, partner);
    } else {
        STORE(site->partner_lead, site->partner_lead - ticks);
    }
}

/* NULL if there is no room. */
static struct tally *find_tally(struct site *site, uint32_t size_class)
{
    struct tally *tallies = site_table->tallies;
    uint32_t index = site->tally;

    while (index && tallies[index].size_class != size_class)
        index = tallies[index].next;
    if (!index && (index = sites_claim(&site_table->tally_count, 1, MAX_TALLIES)) != 0) {
        tallies[index] = (struct tally){ .size_class = size_class, .next = site->tally };
        RELEASE(site->tally, index);
    }
    return index ? &tallies[index] : NULL;
}

/* Twice the binary logarithm of the time per 64 KiB, roughly, and at least 2. */
static uint8_t pace_of(uint64_t ticks, uint64_t bytes)
{
    const uint64_t time = MAX((ticks << 6) / (bytes >> 10), 2);
    const int top = 63 - __builtin_clzll(time);

    return (uint8_t)(2 * top + (int)(time >> (top - 1) & 1));
}

static void add_to_tally(struct tally *tally, uint64_t ticks, uint64_t bytes)
{
    const uint8_t pace = pace_of(ticks, bytes);
    size_t at = 0;

    ADD(tally->bytes, bytes);
    ADD(tally->ticks, ticks);
    while (at < TALLY_BINS && tally->paces[at] && tally->paces[at] < pace)
        at++;
    if (at == TALLY_BINS)
        return;
    if (tally->paces[at] != pace) {
        memmove(tally->bins + at + 1, tally->bins + at, (TALLY_BINS - 1 - at) * sizeof *tally->bins);
        memmove(tally->paces + at + 1, tally->paces + at, TALLY_BINS - 1 - at);
        tally->bins[at] = (struct pace_bin){ 0, 0 };
        tally->paces[at] = pace;
    }
    ADD(tally->bins[at].bytes, bytes);
    ADD(tally->bins[at].ticks, ticks);
}

void sites_note_slow(struct meter *meter, enum call_id id, const word *a, uint64_t sent, uint64_t ticks)
{
    if (!meter->sites.open)
        return;
    struct site *site = &site_table->sites[meter->sites.open];
    const uint64_t bytes = a ? size_of_call(&meter->sites, id, a, sent) : 0;
    const int64_t partner = a ? partner_of_call(&meter->waits, id, a) : NO_PARTNER;

    ADD(site->slow_count, 1);
    ADD(site->slow_ticks, ticks);
    ADD(site->slow_bytes, bytes);
    vote(site, MAX(partner, NO_PARTNER), ticks);
    if (bytes > SMALL_CALL_BYTES) {
        struct tally *tally = find_tally(site, (uint32_t)__builtin_clzll(bytes));

        if (tally)
            add_to_tally(tally, ticks, bytes);
        return;
    }
    if (!site->small_count || ticks < site->least_small_ticks)
        STORE(site->least_small_ticks, ticks);
    ADD(site->small_count, 1);
    ADD(site->small_ticks, ticks);
}
