/* laws.h: the four laws of counting on a scheduled machine, which docs/dev/testing.md states. Each compares a run with
 * one on a variant of the same machine, so no second implementation is needed. */
#pragma once

#include "support/test.h"

struct scheduled_machine {
	const char *name;
};

enum { N_SCHEDULED_MACHINES = 9 };

extern const struct scheduled_machine scheduled_machines[N_SCHEDULED_MACHINES];

struct law_request {
	const char *machine;
	const char *more_yaml;    /* further top-level keys of its fixture */
	string_vec table_folders; /* may be empty */
	string_vec metrics;       /* each a name for -M. The ratios of -ddd are always tried */
};

/* Tries a command and all CPUs, as root and as an ordinary user, and fails the test if a law is broken.
 * Returns how many of the metrics had a value. */
size_t assert_laws_hold(const struct law_request *request);
