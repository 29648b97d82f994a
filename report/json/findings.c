#include "report/json/findings.h"

void json_findings(struct json *json, const struct findings *findings)
{
    json_array(json, "findings");
    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        json_object(json, NULL);
        json_text(json, "id", f->id);
        json_text(json, "severity", severity_names[f->severity]);
        json_text(json, "message", f->message);
        json_text(json, "fix", f->fix);
        json_text(json, "launch_line", f->launch_line);
        json_text(json, "explained_by", f->explained_by);
        json_number(json, "cost_share", f->cost_share);
        json_number(json, "cost_s", f->cost_s);
        json_number(json, "cost_core_hours", f->cost_core_hours);
        json_close(json);
    }
    json_close(json);
}
