/* Parameter and argument lists of 1 to 13 words, for wrappers made from tables. */
#ifndef COLLECTOR_SHARED_WORDS_H
#define COLLECTOR_SHARED_WORDS_H

#include "collector/shared/common.h"

enum { MAX_ARGUMENTS = 13 };

#define WORDS_1(type) type a0
#define WORDS_2(type) WORDS_1(type), type a1
#define WORDS_3(type) WORDS_2(type), type a2
#define WORDS_4(type) WORDS_3(type), type a3
#define WORDS_5(type) WORDS_4(type), type a4
#define WORDS_6(type) WORDS_5(type), type a5
#define WORDS_7(type) WORDS_6(type), type a6
#define WORDS_8(type) WORDS_7(type), type a7
#define WORDS_9(type) WORDS_8(type), type a8
#define WORDS_10(type) WORDS_9(type), type a9
#define WORDS_11(type) WORDS_10(type), type a10
#define WORDS_12(type) WORDS_11(type), type a11
#define WORDS_13(type) WORDS_12(type), type a12
#define PARAMETERS(count) WORDS_##count(word)
#define ARGUMENTS(count) WORDS_##count()

#define AFTER_1 2
#define AFTER_2 3
#define AFTER_3 4
#define AFTER_4 5
#define AFTER_5 6
#define AFTER_6 7
#define AFTER_7 8
#define AFTER_8 9
#define AFTER_9 10
#define AFTER_10 11
#define AFTER(count) AFTER_##count
#define PLUS_1(count) AFTER(count)
#define PLUS_2(count) PLUS_1(PLUS_1(count))

#endif
