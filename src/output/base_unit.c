#include "output/base_unit.h"

#include "base/text.h"

static const struct spelling {
	const char *text;
	enum base_unit base;
} spellings[] = {
	{ "s", BASE_SECONDS },     { "sec", BASE_SECONDS }, { "seconds", BASE_SECONDS }, { "B", BASE_BYTES },
	{ "Bytes", BASE_BYTES },   { "bytes", BASE_BYTES }, { "J", BASE_JOULES },        { "Joules", BASE_JOULES },
	{ "joules", BASE_JOULES }, { "W", BASE_WATTS },     { "Watts", BASE_WATTS },     { "watts", BASE_WATTS },
	{ "C", BASE_CELSIUS },
};

static const struct prefix {
	const char *text;
	double factor;
} prefixes[] = {
	{ "", 1 },    { "n", 1e-9 }, { "u", 1e-6 },    { "m", 1e-3 },    { "k", 1e3 },     { "K", 1e3 },
	{ "M", 1e6 }, { "G", 1e9 },  { "Ki", 0x1p10 }, { "Mi", 0x1p20 }, { "Gi", 0x1p30 },
};

enum base_unit base_unit_of(const char *unit, double *factor)
{
	array_each (prefix, prefixes) {
		const char *rest = text_after(unit, prefix->text);
		array_each (spelling, spellings) {
			if (text_same(rest, spelling->text)) {
				*factor = prefix->factor;
				return spelling->base;
			}
		}
	}
	*factor = 1;
	return BASE_NONE;
}

const char *base_unit_name(enum base_unit unit)
{
	static const char *const names[N_BASE_UNITS] = { "", "seconds", "bytes", "joules", "watts", "celsius" };
	return names[unit];
}
