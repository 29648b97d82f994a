/* The "balance" and "counters" members. Neither grows with the number of ranks. */
#ifndef REPORT_JSON_BALANCE_H
#define REPORT_JSON_BALANCE_H

#include "analyzer/balance/counters.h"
#include "report/json.h"

void json_balance(struct json *json, const struct run *run, const struct balance *balance);
void json_counters(struct json *json, const struct run *run, const struct counters *counters);

#endif
