#include "tests/support/unit.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void unit_check(bool passed, const char *row, const char *what, const char *file, unsigned line)
{
    char message[8192];

    snprintf(message, sizeof message, "%s: %s", row, what);
    CU_assertImplementation(passed, line, message, file, "", CU_FALSE);
}

void unit_check_near(double got, double want, double within, const char *row, const char *what,
                     const char *file, unsigned line)
{
    char message[512];

    snprintf(message, sizeof message, "%s is %.17g, not %.17g", what, got, want);
    unit_check(fabs(got - want) <= within, row, message, file, line);
}

void unit_check_text(const char *got, const char *want, bool whole, const char *row, const char *file,
                     unsigned line)
{
    char message[8000];
    bool passed = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);

    snprintf(message, sizeof message, "wanted \"%s\", got \"%s\"", want, got ? got : "(null)");
    unit_check(passed, row, message, file, line);
}

void unit_give_up(const char *what, const char *file, unsigned line)
{
    fprintf(stderr, "%s:%u: required: %s\n", file, line, what);
    exit(1);
}

int unit_run(const char *suite, CU_TestInfo *tests)
{
    CU_SuiteInfo suites[] = { { .pName = suite, .pTests = tests }, CU_SUITE_INFO_NULL };

    if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS)
        return 1;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_asserts() > 0;
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
