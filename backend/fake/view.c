#include "backend/fake/view.h"

const char *view_sought(struct folder_view folder)
{
	return folder.lookup && folder.depth < folder.lookup->parts.n ? folder.lookup->parts.at[folder.depth] : NULL;
}

bool view_sought_number(struct folder_view folder, const char *prefix, int *number)
{
	const char *name = view_sought(folder), *digits = name ? text_after(name, prefix) : NULL;
	return digits && text_to_int(digits, number);
}

bool view_is_listed(struct folder_view folder)
{
	return folder.lookup && folder.depth == folder.lookup->parts.n && folder.lookup->wants_listing;
}

const char *view_numbered(struct folder_view folder, const char *prefix, int number)
{
	return folder.lookup ? pool_printf(folder.lookup->pool, "%s%d", prefix, number) : "";
}

/* Whether the name is on the path. */
static bool meet(struct folder_view parent, const char *name, enum fake_path_kind kind)
{
	struct lookup *lookup = parent.lookup;
	if (!lookup)
		return false;
	if (view_is_listed(parent))
		vec_add(lookup->pool, &lookup->listing, (struct folder_entry){ name, kind == FAKE_FOLDER });
	if (!text_same(view_sought(parent), name))
		return false;
	if (parent.depth + 1 == lookup->parts.n || kind == FAKE_LINK)
		lookup->kind = kind;
	return true;
}

struct folder_view view_folder(struct folder_view parent, const char *name)
{
	return (struct folder_view){ meet(parent, name, FAKE_FOLDER) ? parent.lookup : NULL, parent.depth + 1 };
}

struct buffer *view_open(struct folder_view parent, const char *name)
{
	return meet(parent, name, FAKE_FILE) && parent.lookup->kind == FAKE_FILE ? &parent.lookup->text : NULL;
}

void view_link(struct folder_view parent, const char *name, const char *target_folder)
{
	if (!meet(parent, name, FAKE_LINK))
		return;
	parent.lookup->link_depth = parent.depth + 1;
	buffer_printf(&parent.lookup->text, "%s/%s", target_folder, name);
}
