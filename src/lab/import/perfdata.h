/* perfdata.h: the fixture that counts what a recording holds once more. */
#pragma once

#include "lab/import/import.h"

bool import_perfdata(const struct import_request *request, const char *bytes, size_t length,
		     struct import_result *result, struct error *err);
