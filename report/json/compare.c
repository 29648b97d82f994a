#include "report/json/compare.h"

static void write_run(struct json *json, const struct compared_run *run)
{
    json_object(json, NULL);
    json_text(json, "path", run->path);
    json_text(json, "state", run_state_names[run->state]);
    json_text(json, "source", run_source_names[run->source]);
    json_number(json, "elapsed_s", run->elapsed_s);
    json_number(json, "speedup", run->speedup);
    json_close(json);
}

static void write_row(struct json *json, const struct compare_row *row, size_t runs)
{
    static const char *const units[] = { "text", "count", "seconds", "bytes", "share" };

    json_object(json, NULL);
    json_text(json, "section", compare_section_keys[row->section]);
    json_text(json, "key", row->key);
    json_text(json, "label", row->label);
    json_text(json, "unit", units[row->unit]);
    json_bool(json, "differs", row->differs);
    json_array(json, "values");
    for (size_t i = 0; i < runs; i++) {
        if (row->unit == COMPARE_TEXT)
            json_text(json, NULL, row->cells[i].text);
        else
            json_number(json, NULL, row->cells[i].value);
    }
    json_close(json);
    json_array(json, "changes");
    for (size_t i = 0; i < runs; i++)
        json_number(json, NULL, row->cells[i].change);
    json_close(json);
    json_close(json);
}

static void write_finding(struct json *json, const struct compared_finding *finding, size_t runs)
{
    json_object(json, NULL);
    json_text(json, "id", finding->id);
    json_text(json, "fate", finding_fate_names[finding->fate]);
    json_array(json, "severities");
    for (size_t i = 0; i < runs; i++)
        json_text(json, NULL, finding->severities[i]);
    json_close(json);
    json_text(json, "message", finding->message);
    json_text(json, "fix", finding->fix);
    json_close(json);
}

static void write_point(struct json *json, const struct scaling_point *point)
{
    json_object(json, NULL);
    json_count(json, "run", point->run);
    json_int(json, "ranks", point->ranks);
    json_int(json, "nodes", point->nodes);
    json_int(json, "cores", point->cores);
    json_number(json, "elapsed_s", point->elapsed_s);
    json_number(json, "speedup", point->speedup);
    json_number(json, "efficiency", point->efficiency);
    json_number(json, "core_hours", point->core_hours);
    json_close(json);
}

void json_comparison(struct json *json, const struct comparison *comparison)
{
    json_array(json, "runs");
    for (size_t i = 0; i < comparison->run_count; i++)
        write_run(json, &comparison->runs[i]);
    json_close(json);
    json_array(json, "caveats");
    for (size_t i = 0; i < comparison->caveat_count; i++)
        json_text(json, NULL, comparison->caveats[i]);
    json_close(json);
    json_array(json, "figures");
    for (size_t i = 0; i < comparison->row_count; i++)
        write_row(json, &comparison->rows[i], comparison->run_count);
    json_close(json);
    json_array(json, "findings");
    for (size_t i = 0; i < comparison->finding_count; i++)
        write_finding(json, &comparison->findings[i], comparison->run_count);
    json_close(json);
    if (!comparison->scaling) {
        json_null(json, "scaling");
        return;
    }
    json_array(json, "scaling");
    for (size_t i = 0; i < comparison->run_count; i++)
        write_point(json, &comparison->scaling[i]);
    json_close(json);
}
