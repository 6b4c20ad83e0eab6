#include "engine/machine/hwmon.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

#define HWMON_FOLDER "/sys/class/hwmon"

struct sensor_cache {
	sensor_list sensors;
};

/* The units are those of the kernel's Documentation/ABI/testing/sysfs-class-hwmon. */
static const struct sensor_type {
	const char *prefix, *quantity, *unit;
	double scale;
} types[] = {
	{ "curr", "Current", "A", 1e-3 },      { "energy", "Energy meter", "J", 1e-6 },
	{ "fan", "Fan speed", "rpm", 1 },      { "humidity", "Humidity", "%", 1e-3 },
	{ "in", "Voltage", "V", 1e-3 },        { "power", "Power", "W", 1e-6 },
	{ "temp", "Temperature", "'C", 1e-3 },
};

static const struct sensor_type *type_of(const char *name)
{
	array_each (type, types) {
		size_t length = strlen(type->prefix);
		if (!strncasecmp(name, type->prefix, length) &&
		    (isdigit((unsigned char)name[length]) || name[length] == '_'))
			return type;
	}
	return NULL;
}

bool hwmon_may_be_sensor(const char *name)
{
	return type_of(name) != NULL;
}

/* "temp_core_0" for "temp" and "Core 0". What -e could not take in a name becomes '_'. */
static const char *name_from(struct pool *pool, const char *prefix, char *label)
{
	char *name = text_lower(text_concat(pool, prefix, "_", text_trim(label)));
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("-+.", *c))
			*c = '_';
	return name;
}

/* `file` is one of the chip's files. Only a TYPEn_input makes a sensor. */
static bool add_sensor(struct machine *machine, struct sensor sensor, const char *file, sensor_list *sensors,
		       struct error *err)
{
	struct pool *pool = machine->pool;
	const struct sensor_type *type = type_of(file);
	size_t length = strcspn(file, "_");
	char *label;
	if (!type || !text_equal(file + length, "_input"))
		return true;
	sensor.name = pool_strndup(pool, file, length);
	if (!machine_read_optional(machine, &label, err, HWMON_FOLDER "/%s/%s_label", sensor.folder, sensor.name))
		return false;
	sensor.alias = label && *label ? name_from(pool, type->prefix, label) : NULL;
	sensor.quantity = type->quantity;
	sensor.unit = type->unit;
	sensor.scale = type->scale;
	sensor.path = text_concat(pool, HWMON_FOLDER "/", sensor.folder, "/", file);
	vec_add(pool, sensors, sensor);
	return true;
}

static bool add_chip(struct machine *machine, const char *folder, sensor_list *sensors, struct error *err)
{
	char *name;
	folder_listing files;
	if (!machine_read_optional(machine, &name, err, HWMON_FOLDER "/%s/name", folder))
		return false;
	if (!name)
		return true;
	struct sensor chip = { .chip = name_from(machine->pool, "hwmon", name), .folder = folder };
	vec_each (earlier, sensors)
		if (text_equal(earlier->chip, chip.chip))
			earlier->chip_name_is_shared = chip.chip_name_is_shared = true;
	if (!machine_list(machine, machine->pool, &files, err, HWMON_FOLDER "/%s", folder))
		return false;
	vec_each (file, &files)
		if (!add_sensor(machine, chip, file->name, sensors, err))
			return false;
	return true;
}

bool hwmon_sensors(struct machine *machine, const sensor_list **sensors, struct error *err)
{
	if (!machine->sensors) {
		struct sensor_cache *cache = pool_one(machine->pool, struct sensor_cache);
		folder_listing chips;
		if (!machine_list(machine, machine->pool, &chips, err, HWMON_FOLDER))
			return false;
		vec_each (chip, &chips)
			if (!add_chip(machine, chip->name, &cache->sensors, err))
				return false;
		machine->sensors = cache;
	}
	*sensors = &machine->sensors->sensors;
	return true;
}
