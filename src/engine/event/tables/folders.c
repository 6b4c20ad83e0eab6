/* Where tables are kept, by the XDG base directory rules: a variable that is empty or relative counts as unset. */
#include "engine/event/tables/tables.h"

#define BELOW_DATA "pmulab/tables"

const char *tables_user_folder(struct pool *pool)
{
	const char *data = secure_getenv("XDG_DATA_HOME"), *home = secure_getenv("HOME");
	if (data && *data == '/')
		return text_concat(pool, data, "/" BELOW_DATA);
	return home && *home ? text_concat(pool, home, "/.local/share/" BELOW_DATA) : NULL;
}

string_vec tables_folders(struct pool *pool)
{
	string_vec folders = { 0 };
	const char *chosen = secure_getenv("PMULAB_TABLES");
	if (chosen && *chosen) {
		vec_add(pool, &folders, pool_strdup(pool, chosen));
		return folders;
	}
	const char *own = tables_user_folder(pool);
	if (own)
		vec_add(pool, &folders, own);
	const char *shared = secure_getenv("XDG_DATA_DIRS");
	string_vec roots = text_split(pool, shared && *shared ? shared : "/usr/local/share:/usr/share", ':');
	vec_each (root, &roots)
		if (**root == '/')
			vec_add(pool, &folders, text_concat(pool, *root, "/" BELOW_DATA));
	return folders;
}
