/* pmu_details.h: what has been read of one PMU so far. Private to pmu.c and pmu_terms.c. */
#pragma once

#include "engine/machine/pmu.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

struct pmu_details {
	bool loaded; /* until then only the name of its struct pmu is set */
	bool second_name_read;
	const char *second_name; /* its `alias` file, or NULL */

	bool formats_listed, aliases_listed;
	string_vec format_names, alias_names;
	string_vec qualifiers;          /* the files of events/ that are not aliases, sorted */
	struct map alias_by_lower_name; /* to an index of alias_names */
	/* One for each name. An entry's own name is NULL until it has been read. */
	struct pmu_format *formats;
	struct pmu_alias *aliases;
};
