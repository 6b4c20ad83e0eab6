#include "tool/options/settings.h"

#include <strings.h>

static bool parse_truth(char *text, bool *truth)
{
	static const char *const words[][2] = { { "false", "true" }, { "no", "yes" }, { "off", "on" }, { "", "1" } };
	int number;
	text = text_trim(text + strspn(text, " \t\""));
	text[strcspn(text, "\"")] = '\0';
	array_each (pair, words) {
		*truth = strcasecmp(text, (*pair)[1]) == 0;
		if (*truth || strcasecmp(text, (*pair)[0]) == 0)
			return true;
	}
	if (!text_to_int(text, &number))
		return false;
	*truth = number != 0;
	return true;
}

/* NULL if the key is not one of ours, or the command line overrules it. */
static bool *field_of(const char *key, struct stat_settings *settings)
{
	if (strcasecmp(key, "big-num") == 0 && !stat_was_given(settings, "big-num"))
		return &settings->big_numbers;
	if (strcasecmp(key, "no-csv-summary") == 0 && !stat_was_given(settings, "no-csv-summary"))
		return &settings->no_csv_summary;
	return NULL;
}

bool perfconfig_apply(char *text, struct stat_settings *settings, struct error *err)
{
	bool in_stat = false;
	text += text_after(text, "\xef\xbb\xbf") ? 3 : 0;
	for (int number = 1; text; number++) {
		char *line = strsep(&text, "\n");
		line = text_trim(strsep(&line, "#;"));
		if (*line == '[') {
			line++;
			in_stat = strcasecmp(text_trim(strsep(&line, "]")), "stat") == 0;
		}
		const char *key = line && in_stat ? text_trim(strsep(&line, "=")) : "";
		bool *field = field_of(key, settings);
		if (field && !line) /* a key alone is true */
			*field = true;
		else if (field && !parse_truth(line, field))
			return error_set(err, 0, "%d: stat.%s must be true or false", number, key);
	}
	return true;
}
