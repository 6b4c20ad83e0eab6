/* view.h: sysfs and procfs, made when they are asked for.
 *
 * A function describes a folder by naming all that is in it. The same description answers a lookup, which passes over
 * every name but the next on its path, and a listing. So a machine of any size costs nothing until it is read. */
#pragma once

#include "backend/fake/kernel.h"

struct lookup {
	const struct kernel *kernel;
	struct pool *pool;
	string_vec parts;
	bool wants_listing;

	enum fake_path_kind kind;
	struct buffer text; /* a file's contents, or a link's target */
	size_t link_depth;  /* how many of `parts` lead up to and include the link */
	folder_listing listing;
};

/* A folder being described. It is off the path, and all that is said of it is ignored, if `lookup` is NULL. */
struct folder_view {
	struct lookup *lookup;
	size_t depth;
};

struct folder_view view_folder(struct folder_view parent, const char *name);
/* Where to write the file's contents, or NULL if they are not wanted. */
struct buffer *view_open(struct folder_view parent, const char *name);
/* A file of one line; the newline is added. */
#define view_line(parent, name, format, ...)                             \
	({                                                               \
		struct buffer *out_ = view_open(parent, name);           \
		if (out_)                                                \
			buffer_printf(out_, format "\n", ##__VA_ARGS__); \
	})
/* A link to the entry of the same name in another folder. */
void view_link(struct folder_view parent, const char *name, const char *target_folder);

/* For folders too large to go through on each lookup: the name that is sought there, or NULL. */
const char *view_sought(struct folder_view folder);
/* The number in the sought name, if it is `prefix` and a number. */
bool view_sought_number(struct folder_view folder, const char *prefix, int *number);
bool view_is_listed(struct folder_view folder);
const char *view_numbered(struct folder_view folder, const char *prefix, int number);

void describe_sysfs(struct folder_view sys);
void describe_cpus(struct folder_view system);
void describe_procfs(struct folder_view proc);
