/* folder.h: lists the user's own folders. The machine's folders come through the backend instead.
 * Use this in place of glob() and fts_open(), which in glibc 2.36 crash or leak when an allocation fails. */
#pragma once

#include "base/vec.h"

/* Gives the names in a folder in order, without those that begin with a dot. Returns 0 or -errno. */
int folder_list(struct pool *pool, const char *path, string_vec *names);
/* Appends the paths below `folder` that match a shell pattern, in order. Slashes in the pattern separate levels.
 * The folder's own name is not a pattern. A folder that cannot be read counts as empty. */
void folder_find(struct pool *pool, const char *folder, const char *pattern, string_vec *paths);
