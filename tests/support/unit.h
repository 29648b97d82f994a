/* What every CUnit test shares: checks that name the failing row, and the runner. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define CHECK(row, condition) unit_check((condition), row, #condition, __FILE__, __LINE__)
#define CHECK_NEAR(row, got, want, within) \
    unit_check_near((double)(got), (double)(want), within, row, #got, __FILE__, __LINE__)
#define CHECK_TEXT(row, got, want) unit_check_text(got, want, true, row, __FILE__, __LINE__)
#define CHECK_CONTAINS(row, got, want) unit_check_text(got, want, false, row, __FILE__, __LINE__)
/* Ends the test program: for what the rest of a test would crash without. */
#define REQUIRE(condition) ((condition) ? (void)0 : unit_give_up(#condition, __FILE__, __LINE__))

#define TEST(function)      \
    {                       \
#function, function \
    }
#define UNIT_MAIN(...)                                            \
    int main(void)                                                \
    {                                                             \
        CU_TestInfo tests[] = { __VA_ARGS__, CU_TEST_INFO_NULL }; \
        return unit_run(__FILE__, tests);                         \
    }

void unit_check(bool passed, const char *row, const char *what, const char *file, unsigned line);
void unit_check_near(double got, double want, double within, const char *row, const char *what,
                     const char *file, unsigned line);
void unit_check_text(const char *got, const char *want, bool whole, const char *row, const char *file,
                     unsigned line);
_Noreturn void unit_give_up(const char *what, const char *file, unsigned line);
int unit_run(const char *suite, CU_TestInfo *tests);

#endif
