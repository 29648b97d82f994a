/* Calls MPI from stacks that are hard to walk, and by more paths than are kept. Each case has a call of its
 * own, or a function of its own around it. One rank is enough. */
#include "samples/sample.h"
#include "tests/programs/frame.h"

#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 18, GUARD_BYTES = 1 << 16 };

FRAME void leaf(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

/* Nothing on either side of it can be read. */
static char *fenced_stack(void)
{
    char *area = mmap(NULL, STACK_BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(area + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE);
    return area + GUARD_BYTES;
}

FRAME void on_fiber(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

FRAME void fibers(void)
{
    ucontext_t home, fiber;

    for (int i = 0; i < 3; i++) {
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){ .ss_sp = fenced_stack(), .ss_size = STACK_BYTES };
        fiber.uc_link = &home;
        makecontext(&fiber, on_fiber, 0);
        swapcontext(&home, &fiber);
        munmap(fiber.uc_stack.ss_sp, STACK_BYTES);
    }
}

FRAME void on_signal(int number)
{
    (void)number;
    MPI_Barrier(MPI_COMM_SELF);
}

FRAME void signals(void)
{
    sigaltstack(&(stack_t){ .ss_sp = fenced_stack(), .ss_size = STACK_BYTES }, NULL);
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
    raise(SIGUSR1);
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_ONSTACK }, NULL);
    raise(SIGUSR1);
}

/* Each calls its argument. The first has no unwinding table, and the second's points far beyond the stack. */
void without_table(void (*function)(void));
void with_wrong_table(void (*function)(void));
extern const char end_of_without_table[];
#ifdef __x86_64__
#define CALL_ARGUMENT "push %rax; call *%rdi; pop %rax; ret\n"
#else
#define CALL_ARGUMENT "stp x29, x30, [sp, -16]!; blr x0; ldp x29, x30, [sp], 16; ret\n"
#endif
__asm__(".text; .p2align 4\nwithout_table: " CALL_ARGUMENT "end_of_without_table:\n"
        "with_wrong_table: .cfi_startproc; .cfi_def_cfa_offset 0x7000000\n" CALL_ARGUMENT ".cfi_endproc");

FRAME void below_odd_code(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

FRAME void odd_code(void)
{
    const size_t size = (size_t)(end_of_without_table - (const char *)without_table);
    char *generated = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    without_table(below_odd_code);
    with_wrong_table(below_odd_code);
    memcpy(generated, (const void *)without_table, size);
    mprotect(generated, size, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(generated, generated + size);
    ((void (*)(void (*)(void)))generated)(below_odd_code);
    munmap(generated, size);
}

FRAME void realigned(size_t size)
{
    volatile char aligned[64] __attribute__((aligned(256))), *sized = alloca(size);

    aligned[0] = sized[0] = 0;
    leaf();
    sized[0] = aligned[0];
}

FRAME void on_small_stack(void)
{
    leaf();
}

static void *run_thread(void *unused)
{
    on_small_stack();
    return unused;
}

FRAME void small_stacks(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    for (size_t i = 0; i < 4; i++) {
        pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN + i / 2 * STACK_BYTES);
        if (pthread_create(&thread, &attributes, run_thread, NULL) != 0)
            exit(3);
        pthread_join(thread, NULL);
    }
}

/* The child returns through the wrapper of the call that it was forked in. */
static pid_t child = -1;

static void fork_on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    child = fork();
}

FRAME void forks_within_a_call(void)
{
    MPI_Errhandler handler;
    int status = 0;

    MPI_Comm_create_errhandler(fork_on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Send(&status, 1, MPI_INT, 1000, 0, MPI_COMM_WORLD);
    if (child == 0)
        _exit(0);
    if (waitpid(child, &status, 0) != child || status != 0)
        exit(4);
}

/* These two reach MPI from the same instruction, at the same depth. */
FRAME void one_way(void)
{
    leaf();
}

FRAME void other_way(void)
{
    leaf();
}

FRAME void alternates(int times, double pause_s)
{
    for (int i = 0; i < times; i++) {
        one_way();
        other_way();
        other_way();
        if (pause_s > 0)
            spin(pause_s);
    }
}

FRAME void slowly(void)
{
    alternates(100, 1e-4);
}

FRAME void rapidly(void)
{
    alternates(300000, 0);
}

/* Each choice of `bits` is another path. */
FRAME void branches(unsigned bits, int depth)
{
    static volatile int turns[2];

    if (!depth) {
        MPI_Bcast(&bits, 1, MPI_UNSIGNED, 0, MPI_COMM_SELF);
    } else if (bits & 1) {
        branches(bits >> 1, depth - 1);
        turns[0]++;
    } else {
        branches(bits >> 1, depth - 1);
        turns[1] += depth;
    }
}

FRAME void after_the_flood(void)
{
    for (int i = 0; i < 20; i++) {
        spin(0.005);
        leaf();
    }
}

int main(int argc, char **argv)
{
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    fibers();
    signals();
    odd_code();
    for (size_t size = 16; size < 1000; size *= 2)
        realigned(size);
    small_stacks();
    forks_within_a_call();
    slowly();
    rapidly();
    if (has_word(argc, argv, "flood")) {
        rest(0.3);
        for (unsigned bits = 0; bits < 1 << 13; bits++)
            branches(bits, 13 + (bits % 64 ? 0 : 100));
        after_the_flood();
    }
    MPI_Finalize();
    puts("done");
    return 0;
}
