#include "collector/rank/openmp/task_thunks.h"

#include "collector/rank/openmp/work.h"

enum { THUNKS = 256 };

static void *functions[THUNKS];

__attribute__((noinline)) static void run(unsigned slot, word data)
{
    void (*function)(word data) = ACQUIRE(functions[slot]);
    bool was = omp_set_working(true);

    function(data);
    omp_set_working(was);
}

/* clang-format off */
#define SIXTEEN(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
    X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define SLOTS(X) \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) \
    SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) \
    SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
#define AS_THUNK(slot) static void thunk_##slot(word data) { run(slot, data); }
#define AS_ADDRESS(slot) thunk_##slot,

SLOTS(AS_THUNK)
static void *const thunks[THUNKS] = { SLOTS(AS_ADDRESS) };
/* clang-format on */

void *task_thunk(void *function)
{
    for (unsigned tries = 0, slot = (uintptr_t)function / 16 % THUNKS; tries < THUNKS;
         tries++, slot = (slot + 1) % THUNKS) {
        void *holder = ACQUIRE(functions[slot]);

        if (holder == function
            || (!holder
                && (__atomic_compare_exchange_n(&functions[slot], &holder, function, false, __ATOMIC_ACQ_REL,
                                                __ATOMIC_ACQUIRE)
                    || holder == function)))
            return thunks[slot];
    }
    STORE(record->omp.blind, true);
    return function;
}
