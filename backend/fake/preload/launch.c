#include "backend/fake/preload/launch.h"

#include "backend/fake/preload/guest.h"
#include "backend/fake/preload/program.h"
#include "backend/fake/preload/settings.h"
#include "base/text.h"

#include <alloca.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

static bool is_refused(const char *name, bool search)
{
	char path[PATH_MAX];
	if (guest_is_sealed()) {
		guest_say("a case may not run programs: %s", name);
		return true;
	}
	if (search && !program_find(name, path))
		return false;
	const char *obstacle = program_obstacle(search ? path : name);
	if (obstacle)
		guest_say("%s %s, so it would see the real machine and not the fixture's", name, obstacle);
	return obstacle != NULL;
}

static bool has_variable(char *const *entries, size_t n, const char *entry)
{
	for (size_t i = 0; i < n; i++)
		if (strncmp(entries[i], entry, strcspn(entry, "=") + 1) == 0)
			return true;
	return false;
}

int launch(const char *name, bool search, char *const *environment, launcher *start, void *context)
{
	const char *library = guest_setting(SETTING_LIBRARY);
	if (!library)
		return start(context, environment);
	if (is_refused(name, search))
		return EPERM;

	size_t n_given = 0, n = 0;
	while (environment && environment[n_given])
		n_given++;
	char **entries = alloca((n_given + SETTINGS_MOST + 2) * sizeof *entries);
	const char *others = "";
	for (size_t i = 0; i < n_given; i++) {
		if (text_after(environment[i], PRELOAD))
			others = text_after(environment[i], PRELOAD);
		else
			entries[n++] = environment[i];
	}
	/* With a fixture in it, the settings are whole: ours, or those of another launcher further in. */
	if (!has_variable(entries, n, SETTING_FIXTURE "="))
		for (const char *const *setting = guest_settings(); *setting; setting++)
			if (!has_variable(entries, n, *setting))
				entries[n++] = (char *)*setting;
	size_t size = sizeof PRELOAD + strlen(others) + 1 + strlen(library);
	bool listed = strstr(others, PRELOAD_LIBRARY) != NULL;
	entries[n] = alloca(size);
	snprintf(entries[n++], size, PRELOAD "%s%s%s", others, *others && !listed ? ":" : "", listed ? "" : library);
	entries[n] = NULL;
	return start(context, entries);
}

static int adopt_settings(void *context UNUSED, char *const *environment)
{
	for (char *const *entry = environment; *entry; entry++) {
		char name[64];
		int length = (int)strcspn(*entry, "=");
		snprintf(name, sizeof name, "%.*s", length, *entry);
		bool is_ours = text_equal(name, "LD_PRELOAD") || guest_setting(name);
		if (is_ours && !text_same(getenv(name), *entry + length + 1))
			setenv(name, *entry + length + 1, true);
	}
	return 0;
}

void launch_mend_environment(void)
{
	if (guest_setting(SETTING_LIBRARY))
		launch("/bin/sh", false, environ, adopt_settings, NULL);
}
