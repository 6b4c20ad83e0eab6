/* hwmon.h: the sensors of /sys/class/hwmon, under the names that perf gives them. */
#pragma once

#include "engine/machine/machine.h"

struct sensor {
	const char *chip;   /* "hwmon_coretemp"; several chips can have one name */
	const char *folder; /* "hwmon3", which is unique */
	bool chip_name_is_shared;
	const char *name;  /* "temp2" */
	const char *alias; /* from its label: "temp_core_0". Or NULL */
	const char *quantity, *unit;
	double scale;     /* from the number in its file to `unit` */
	const char *path; /* of that file */
};

typedef VEC(struct sensor) sensor_list;

/* Every sensor, in a list that is the machine's. No sensor is read, since that can be slow or wake a disk. */
bool hwmon_sensors(struct machine *machine, const sensor_list **sensors, struct error *err);
/* Whether the name begins as a sensor's does, such as temp1 or fan_cpu. */
bool hwmon_may_be_sensor(const char *name);

/* The name for its PMU that selects this sensor's chip alone. */
static inline const char *sensor_pmu(const struct sensor *sensor)
{
	return sensor->chip_name_is_shared ? sensor->folder : sensor->chip;
}
