/* anonymizer.h: the names that --anonymize puts in place of the command's, the threads' and the cgroups'.
 * One name always gets the same stand-in. Without --anonymize each stays as it is. */
#pragma once

#include "tool/options/settings.h"

struct disguise *disguise_new(struct pool *pool, const struct stat_settings *settings);

/* Each result is valid as long as `pool` and the argument are. */

const char *disguise_thread(struct disguise *disguise, const char *name);
/* "/web/db" may become "/cgroup1/cgroup2". Slashes stay where they are. */
const char *disguise_cgroup(struct disguise *disguise, struct pool *pool, const char *path);
/* The command line, less the options that a fixture's case may not have or that would hide its report. */
string_vec disguise_args(struct disguise *disguise, struct pool *pool);
