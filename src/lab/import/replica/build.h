/* build.h: the fixture that prints a pasted report again. */
#pragma once

#include "lab/import/import.h"
#include "lab/import/pasted/audit.h"

/* Fills in *result. `findings` are the report's own. */
bool replica_build(const struct import_request *request, const struct pasted_report *report,
		   const finding_vec *findings, struct import_result *result, struct error *err);
/* False if the first rows of a report are too much for replica_build() already. */
bool replica_may_fit(struct pool *scratch, const char *name, const struct pasted_report *report, struct error *err);
