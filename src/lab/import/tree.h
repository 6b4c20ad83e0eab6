/* tree.h: a fixture from sysfs: this machine's, or a copy of another's. */
#pragma once

#include "lab/import/import.h"

/* `folder` is the tree's root, or its sys folder. */
bool import_tree(const struct import_request *request, const char *folder, struct import_result *result,
		 struct error *err);
