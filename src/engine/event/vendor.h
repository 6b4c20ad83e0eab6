/* vendor.h: which PMUs of this machine count an event of the vendor's tables. */
#pragma once

#include "engine/event/parse.h"
#include "engine/event/tables/tables.h"

/* Appends them to a list in `pool`. */
bool vendor_event_pmus(struct machine *machine, const struct vendor_event *event, struct pool *pool, pmu_list *pmus,
		       struct error *err);
