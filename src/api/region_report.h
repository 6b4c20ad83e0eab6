/* region_report.h: regions without the tool. The variables say what to count, and the process writes its own report. */
#pragma once

#include "api/host.h"
#include "api/ledger/ledger.h"

struct region_report;

bool region_report_is_wanted(void);
struct region_report *region_report_new(struct pool *pool);
/* Reads the variables, and empties the output file. */
bool region_report_prepare(struct region_report *report, const struct host *host, struct error *err);
/* Starts the clock, and makes an empty ledger in `pool`. A forked child calls it again. */
struct ledger *region_report_begin(struct region_report *report, struct pool *pool, struct error *err);
/* The report is then only this error. */
void region_report_fail(struct region_report *report, const struct error *err);
/* Writes nothing if no region was used. What it cannot write to the file goes to standard error. */
bool region_report_write(struct region_report *report, const struct ledger *ledger, struct error *err);
