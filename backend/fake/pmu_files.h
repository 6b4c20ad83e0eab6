/* pmu_files.h: the files of a PMU's folder, as a fixture gives them and as they are written into one. */
#pragma once

#include "base/vec.h"

struct named_text {
	const char *name, *text;
};

typedef VEC(struct named_text) named_texts;

struct alias_files {
	const char *name, *terms;
	const char *scale, *unit; /* or NULL */
	bool per_package, snapshot;
};
