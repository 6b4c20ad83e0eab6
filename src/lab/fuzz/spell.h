/* spell.h: a scenario as a fixture and as a command line. */
#pragma once

#include "backend/fake/fixture/write/yaml.h"
#include "lab/fuzz/sources.h"

#define UNCORE_SCALE "6.103515625e-5"
#define PER_PACKAGE_SCALE "0.001"

#define METRIC_NAME "work"

enum { EVERY_UNIT = -1 };

/* The event's name on one of its PMUs, or with EVERY_UNIT as the command line has it. */
const char *spell_event(struct pool *pool, const struct scenario *scenario, const struct scenario_event *event,
			int unit);
/* The kind of event that a row's name stands for, or N_EVENT_KINDS. */
enum event_kind spell_kind_of(const char *name);

/* What follows `stat`. */
string_vec spell_args(struct pool *pool, const struct scenario *scenario);

/* Writes the keys from `machine` to `metrics`. They depend neither on how rows are added up and printed, nor on -I,
 * nor, but for the order of the entries, on the order of the events. */
void spell_fixture(struct yaml_writer *yaml, const struct scenario *scenario);
