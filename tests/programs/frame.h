/* FRAME keeps a function on the stack under its own name: not inlined, cloned, merged with its twin, or left
 * by a tail call. */
#ifndef TESTS_PROGRAMS_FRAME_H
#define TESTS_PROGRAMS_FRAME_H

#ifdef __clang__
#define FRAME static __attribute__((noinline, disable_tail_calls))
#else
#define FRAME static __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

#endif
