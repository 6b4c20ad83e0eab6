/* base_unit.h: from the units that PMUs and tables use to seconds, bytes and the like. */
#pragma once

enum base_unit {
	BASE_NONE, /* a plain count, or a unit that we do not know */
	BASE_SECONDS,
	BASE_BYTES,
	BASE_JOULES,
	BASE_WATTS,
	BASE_CELSIUS,
	N_BASE_UNITS,
};

/* *factor gets how many of the base unit make one `unit`; 1 for BASE_NONE. */
enum base_unit base_unit_of(const char *unit, double *factor);
/* "seconds", "bytes", and so on; "" for BASE_NONE. */
const char *base_unit_name(enum base_unit unit);
