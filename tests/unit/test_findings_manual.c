/* docs/findings.md has one entry for each row of the rules, and no other. */
#include "analyzer/findings/rules.h"
#include "base/memory.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "\n### "

static void check_entry(const char *manual, const char *id)
{
    static const char *const parts[] = { "**Symptom.** ", "**Likely cause.** ", "**Fix.** ",
                                         "**Threshold.** " };
    char *heading = must_format(HEADING "`%s`\n", id);
    const char *at = strstr(manual, heading), *end = at ? strstr(at + 1, "\n#") : NULL;

    for (size_t i = 0; at && i < COUNT(parts); i++)
        at = strstr(at, parts[i]);
    CHECK(id, at && (!end || at < end));
    free(heading);
}

static void test_each_finding_has_its_entry(void)
{
    FILE *in = fopen(SOURCE_DIR "/docs/findings.md", "re");
    char *manual = NULL;
    size_t room = 0, entries = 0;

    REQUIRE(in && getdelim(&manual, &room, '\0', in) > 0);
    fclose(in);
    for (size_t row = 0; row < RULE_COUNT; row++)
        check_entry(manual, rules[row].id);
    for (const char *at = manual; (at = strstr(at + 1, HEADING));)
        entries++;
    CHECK("no entry without a row", entries == RULE_COUNT);
    free(manual);
}

static void test_no_two_rows_share_an_id_or_title(void)
{
    for (size_t row = 0; row < RULE_COUNT; row++)
        for (size_t above = 0; above < row; above++)
            CHECK(rules[row].id, strcmp(rules[row].id, rules[above].id) != 0
                                     && strcmp(rules[row].title, rules[above].title) != 0);
}

UNIT_MAIN(TEST(test_each_finding_has_its_entry), TEST(test_no_two_rows_share_an_id_or_title))
