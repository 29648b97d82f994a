/* The formats: users' text stays text, and unknown stays unknown. */
#include "report/doc.h"
#include "report/formats/json_writer.h"
#include "schema/run/run.h"
#include "tests/support/unit.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static char written[1 << 18];

static FILE *capture(void)
{
    FILE *out = fmemopen(written, sizeof written, "w");

    REQUIRE(out);
    return out;
}

static const char *captured(FILE *out)
{
    fclose(out);
    return written;
}

static void test_text_is_safe_for_a_terminal(void)
{
    static const char *const cases[][2] = {
        { "n\u00f6de-\u8282\u70b9", "n\u00f6de-\u8282\u70b9" },
        { "a\033[2Jb", "a\\x1b[2Jb" },
        { "two\nlines\r", "two\\x0alines\\x0d" },
        { "C1 \xc2\x9b", "C1 \\xc2\\x9b" },
        { "Latin-1 \xe9", "Latin-1 \\xe9" },
        { "cut \xe2\x82", "cut \\xe2\\x82" },
        { "overlong \xc0\xaf", "overlong \\xc0\\xaf" },
        { "surrogate \xed\xa0\x80", "surrogate \\xed\\xa0\\x80" },
        { "separator \xe2\x80\xa8", "separator \\xe2\\x80\\xa8" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FILE *out = capture();

        text_styled(out, STYLE_CRITICAL, "%s", cases[i][0]);
        CHECK_TEXT(cases[i][1], captured(out), cases[i][1]);
    }
}

static void test_wrapping(void)
{
    FILE *out = capture();

    text_wrap(out, "  Fix: ", "%090d ab cd", 0);
    CHECK_CONTAINS("fills 100 columns", captured(out), "000 ab\n       cd\n");
}

static void test_tables_align(void)
{
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    FILE *out = capture();
    struct doc *doc = doc_begin(out, "text", NULL);

    doc_table(doc, "hosts", EVERYWHERE);
    doc_row(doc);
    doc_put(doc, NULL, "Host", value_text("\u8282\u70b9\u8282"));
    doc_put(doc, NULL, "N", value_integer(100));
    doc_put(doc, NULL, "Unknown", value_text(NULL));
    doc_put(doc, NULL, "Note", value_text("wide"));
    doc_row(doc);
    doc_put(doc, NULL, "N", value_integer(UNKNOWN));
    doc_put(doc, NULL, "Host", value_text("a\n"));
    doc_close(doc);
    doc_end(doc);
    CHECK_TEXT("table", captured(out),
               "\n  Host      N  Note\n  \u8282\u70b9\u8282  100  wide\n  a\\x0a     -\n");
}

static void test_json_values(void)
{
    FILE *out = capture();
    struct json *json = json_begin(out);

    json_array(json, "unknown");
    json_int(json, NULL, UNKNOWN);
    json_seconds(json, NULL, UNKNOWN);
    json_number(json, NULL, NAN);
    json_number(json, NULL, INFINITY);
    json_text(json, NULL, NULL);
    json_close(json);
    json_array(json, "known");
    json_int(json, NULL, 0);
    json_int(json, NULL, RUN_MAX_AMOUNT);
    json_seconds(json, NULL, 0);
    json_seconds(json, NULL, 1);
    json_seconds(json, NULL, 100500000000);
    json_number(json, NULL, -0.25);
    json_number(json, NULL, 2.0 / 3);
    json_number(json, NULL, 3221225472.0);
    json_close(json);
    json_text(json, "k\xff", "\"\033\xc3\xa9\xc3");
    json_end(json);
    CHECK_TEXT("json", captured(out),
               "{\"unknown\":[null,null,null,null,null],"
               "\"known\":[0,4611686018427387904,0,0.000000001,100.5,-0.25,0.666666667,3221225472],"
               "\"k\ufffd\":\"\\\"\\u001B\u00e9\ufffd\"}\n");
}

static void test_json_in_a_page_and_past_its_buffer(void)
{
    static char large[100000];
    FILE *out = capture();
    struct json *json = json_begin_in_html(out);

    memset(large, 'x', sizeof large - 1);
    json_text(json, "a", large);
    json_text(json, "b", "</script><!--");
    json_end(json);
    CHECK_TEXT("end", captured(out) + strlen("{'a':'") + strlen(large),
               "\",\"b\":\"\\u003c/script>\\u003c!--\"}\n");
}

static void test_csv_is_safe_for_a_spreadsheet(void)
{
    static const char *const cases[][2] = {
        { "node1", "h,i\nnode1,\n" },
        { "0-3,8", "h,i\n\"0-3,8\",\n" },
        { "say \"hi\"", "h,i\n\"say \"\"hi\"\"\",\n" },
        { "=1+1", "h,i\n'=1+1,\n" },
        { "  @SUM(A1)", "h,i\n'  @SUM(A1),\n" },
        { "-2,+3", "h,i\n\"'-2,+3\",\n" },
        { "a;=1", "h,i\n\"a;'=1\",\n" },
        { "\t=1\n=2", "h,i\n\\x09=1\\x0a=2,\n" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        FILE *out = capture();
        struct doc *doc = doc_begin(out, "csv", "t");

        doc_table(doc, "t", EVERYWHERE);
        doc_row(doc);
        doc_put(doc, "h", NULL, value_text(cases[i][0]));
        doc_put(doc, "i", NULL, value_integer(UNKNOWN));
        doc_close(doc);
        doc_end(doc);
        CHECK_TEXT(cases[i][0], captured(out), cases[i][1]);
    }
}

static const char *rendered(const char *format, const char *table)
{
    FILE *out = capture();
    struct doc *doc = doc_begin(out, format, table);

    doc_section(doc, "files", "Files");
    doc_put(doc, "written_bytes", "Written", value_bytes(2048));
    doc_add(doc, "in all");
    doc_put(doc, "read_bytes", "Read", value_bytes(UNKNOWN));
    doc_add(doc, "a remark that goes with its figure");
    doc_say(doc, "One %s.", "sentence");
    if (doc_object(doc, "absent", false))
        doc_close(doc);
    if (doc_table(doc, "writers", EVERYWHERE)) {
        for (int64_t rank = 0; rank < 2; rank++) {
            doc_row(doc);
            doc_put(doc, "rank", "Rank", value_integer(rank));
            doc_put(doc, "write_s", "Writing", value_duration(rank ? UNKNOWN : 1500000));
            doc_put(doc, "late", NULL, value_flag(rank));
            doc_put(doc, NULL, "Note", value_text("n"));
        }
        doc_close(doc);
    }
    if (doc_table(doc, "empty", IN_CSV)) {
        while (doc_needs_header(doc)) {
            doc_row(doc);
            doc_put(doc, "count", NULL, value_integer(0));
        }
        doc_close(doc);
    }
    doc_end(doc);
    return captured(out);
}

static void test_one_section_in_every_format(void)
{
    CHECK_TEXT("text", rendered("text", NULL),
               "\nFiles\n  Written  2 KiB  in all\n  One sentence.\n\n"
               "  Rank  Writing  Note\n     0  1.50 ms  n\n     1        -  n\n");
    CHECK_TEXT(
        "json", rendered("json", NULL),
        "{\"written_bytes\":2048,\"read_bytes\":null,\"absent\":null,\"writers\":["
        "{\"rank\":0,\"write_s\":0.0015,\"late\":false},{\"rank\":1,\"write_s\":null,\"late\":true}]}\n");
    CHECK_TEXT("csv", rendered("csv", "writers"), "rank,write_s,late\n0,0.0015,0\n1,,1\n");
    CHECK_TEXT("csv without rows", rendered("csv", "empty"), "count\n");
    CHECK_CONTAINS("page", rendered("html", NULL),
                   "\"label\":\"Written\",\"text\":\"2 KiB\",\"remark\":\"in all\"");
    CHECK_CONTAINS("page", written, "\"rows\":[[\"0\",\"1.50 ms\",\"n\"],[\"1\",\"-\",\"n\"]]");
}

UNIT_MAIN(TEST(test_one_section_in_every_format), TEST(test_text_is_safe_for_a_terminal), TEST(test_wrapping),
          TEST(test_tables_align), TEST(test_json_values), TEST(test_json_in_a_page_and_past_its_buffer),
          TEST(test_csv_is_safe_for_a_spreadsheet))
