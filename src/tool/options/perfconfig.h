/* perfconfig.h: the two settings of perf's configuration file that concern stat. */
#pragma once

#include "tool/options/settings.h"

/* Applies stat.big-num and stat.no-csv-summary from the file's text, unless the command line has decided them.
 * The text is changed. The error names the line, but not the file. */
bool perfconfig_apply(char *text, struct stat_settings *settings, struct error *err);
