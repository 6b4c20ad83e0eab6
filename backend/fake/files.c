/* Paths: the generated files, the fixture's own laid over them, and on top what has been written. */
#include "backend/fake/view.h"

#include <stdio.h>

static const char *path_of(struct pool *pool, const string_vec *parts, size_t n_parts)
{
	return text_concat(pool, "/", text_join(pool, parts->at, n_parts, "/"));
}

/* The overlay at the path, or NULL. *hidden tells whether one at or above it hides what is generated. */
static const struct overlay *find_overlay(const struct lookup *lookup, bool *hidden)
{
	const struct fake_model *model = lookup->kernel->model;
	const struct overlay *overlay = model->overlays.at;
	*hidden = false;
	struct buffer key = { .pool = lookup->pool };
	for (size_t depth = 0; overlay && depth < lookup->parts.n; depth++) {
		overlay_key(&key, (size_t)(overlay - model->overlays.at), lookup->parts.at[depth]);
		size_t index = map_find(&model->overlay_index, key.data, key.length);
		overlay = index == MAP_ABSENT ? NULL : &model->overlays.at[index];
		*hidden |= overlay && overlay->hides;
	}
	return overlay;
}

static void overlay_listing(struct lookup *lookup, const struct overlay *folder)
{
	const struct overlay *overlays = lookup->kernel->model->overlays.at;
	struct map replaced = { .pool = lookup->pool };
	folder_listing generated = lookup->listing;
	lookup->listing = (folder_listing){ 0 };
	for (size_t i = folder->first_child; i; i = overlays[i].next_sibling) {
		const struct overlay *child = &overlays[i];
		if (child->hides)
			map_add_text(&replaced, child->name);
	}
	vec_each (entry, &generated)
		if (map_find_text(&replaced, entry->name) == MAP_ABSENT)
			vec_add(lookup->pool, &lookup->listing, *entry);
	for (size_t i = folder->first_child; i; i = overlays[i].next_sibling)
		if (overlays[i].text || overlays[i].is_folder)
			vec_add(lookup->pool, &lookup->listing,
				(struct folder_entry){ overlays[i].name, overlays[i].is_folder });
}

/* Stops at the first link on the path. */
static void look_up_once(struct lookup *lookup)
{
	bool hidden;
	const struct overlay *overlay = find_overlay(lookup, &hidden);
	struct folder_view root = { hidden ? NULL : lookup, 0 };
	lookup->kind = lookup->parts.n ? FAKE_ABSENT : FAKE_FOLDER;
	buffer_clear(&lookup->text);
	describe_sysfs(view_folder(root, "sys"));
	describe_procfs(view_folder(root, "proc"));
	if (overlay && overlay->text) {
		lookup->kind = FAKE_FILE;
		buffer_put(&lookup->text, overlay->text);
	} else if (overlay && overlay->is_folder && lookup->kind != FAKE_LINK) {
		lookup->kind = FAKE_FOLDER;
	}
	if (overlay && lookup->kind == FAKE_FOLDER && lookup->wants_listing)
		overlay_listing(lookup, overlay);
}

/* Links are only generated, and none leads to another, so each turn of the loop uses up a part of the path. */
static void look_up(struct lookup *lookup, const char *path, bool follow)
{
	struct pool *pool = lookup->text.pool = lookup->pool;
	for (;;) {
		lookup->parts = path_parts(pool, path);
		look_up_once(lookup);
		size_t rest = lookup->parts.n - lookup->link_depth;
		if (lookup->kind != FAKE_LINK || (!rest && !follow))
			return;
		path = pool_printf(pool, "%s/%s/%s", path_of(pool, &lookup->parts, lookup->link_depth - 1),
				   buffer_text(&lookup->text),
				   text_join(pool, lookup->parts.at + lookup->link_depth, rest, "/"));
	}
}

struct fake_path fake_describe_path(struct backend *backend, const char *path, bool follow, struct pool *pool)
{
	struct lookup lookup = { .kernel = kernel_of(backend), .pool = pool };
	look_up(&lookup, path, follow);
	return (struct fake_path){ lookup.kind, lookup.kind == FAKE_LINK ? buffer_text(&lookup.text) : NULL,
				   path_of(pool, &lookup.parts, lookup.parts.n) };
}

/* Looks for a file or a folder as open(2) would, and gives its real path. Free the lookup's pool afterwards. */
static int open_path(struct backend *backend, const char *path, enum fake_path_kind wanted, struct lookup *lookup,
		     const char **real_path)
{
	const struct kernel *kernel = kernel_of(backend);
	*lookup = (struct lookup){ .kernel = kernel,
				   .pool = pool_new(kernel->pool),
				   .wants_listing = wanted == FAKE_FOLDER };
	look_up(lookup, path, true);
	*real_path = path_of(lookup->pool, &lookup->parts, lookup->parts.n);
	if (!kernel->model->privileged && kernel->model->tracepoints.n && text_after(*real_path, TRACEFS_MOUNT))
		return -EACCES;
	if (lookup->kind == FAKE_ABSENT)
		return -ENOENT;
	return lookup->kind == wanted ? 0 : wanted == FAKE_FILE ? -EISDIR : -ENOTDIR;
}

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	const struct kernel *kernel = kernel_of(backend);
	struct lookup lookup;
	int result = open_path(backend, path, FAKE_FILE, &lookup, &path);
	size_t written = map_find_text(&kernel->written_index, path);
	if (!result && written != MAP_ABSENT)
		buffer_put(out, kernel->written.at[written]);
	else if (!result)
		buffer_add(out, buffer_text(&lookup.text), lookup.text.length);
	pool_free(lookup.pool);
	return result;
}

/* A few files act when they are written; any other keeps the text. */
static int store(struct kernel *kernel, const struct lookup *lookup, const char *path, const char *text)
{
	const char *cpu_file = text_after(path, "/sys/devices/system/cpu/cpu");
	struct cpu cpu;
	int number;
	bool is_number = text_to_int(text_trim(pool_strdup(lookup->pool, text)), &number);
	if (cpu_file && text_equal(*vec_last(&lookup->parts), "online") &&
	    text_to_int(lookup->parts.at[4] + strlen("cpu"), &cpu.number) && model_cpu(kernel->model, cpu))
		return is_number ? set_cpu_online(kernel, model_cpu(kernel->model, cpu), number) : -EINVAL;
	bool is_paranoid = text_equal(path, "/proc/sys/kernel/perf_event_paranoid");
	bool is_watchdog = text_equal(path, "/proc/sys/kernel/nmi_watchdog");
	if ((is_paranoid || is_watchdog) && !is_number)
		return -EINVAL;
	if (is_paranoid)
		kernel->paranoid = number;
	if (is_watchdog)
		kernel->nmi_watchdog = number;
	const char *line = pool_printf(kernel->pool, "%s%s", text, text_ends_with(text, "\n") ? "" : "\n");
	size_t index = map_index_text(&kernel->written_index, path, kernel->pool, &kernel->written, line);
	kernel->written.at[index] = line;
	return 0;
}

static int write_file(struct backend *backend, const char *path, const char *text)
{
	struct kernel *kernel = kernel_of(backend);
	struct lookup lookup;
	int result = open_path(backend, path, FAKE_FILE, &lookup, &path);
	if (!result)
		result = kernel->model->privileged ? store(kernel, &lookup, path, text) : -EACCES;
	pool_free(lookup.pool);
	return result;
}

static int by_name(const void *a, const void *b)
{
	const struct folder_entry *left = a, *right = b;
	return strcmp(left->name, right->name) ?: COMPARE(left->is_folder, right->is_folder);
}

static int list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	struct lookup lookup;
	int result = open_path(backend, path, FAKE_FOLDER, &lookup, &path);
	*out = (folder_listing){ 0 };
	vec_sort(&lookup.listing, by_name);
	vec_each (entry, &lookup.listing)
		if (!result && (!out->n || !text_equal(entry->name, vec_last(out)->name)))
			vec_add(pool, out,
				(struct folder_entry){ pool_strdup(pool, entry->name), entry->is_folder,
						       entry->serial });
	pool_free(lookup.pool);
	return result;
}

/* The first thread of a process comes before all others. */
static int by_creation(const void *a, const void *b, void *model)
{
	const struct folder_entry *entries[] = { a, b };
	uint64_t born[2];
	int tids[2] = { 0 };
	for (size_t i = 0; i < 2; i++) {
		const struct model_task *task =
			text_to_int(entries[i]->name, &tids[i]) ? model_task(model, tids[i]) : NULL;
		born[i] = task && task->tid != task->pid ? task->life.from + 1 : 0;
	}
	return COMPARE(born[0], born[1]) ?: COMPARE(tids[0], tids[1]);
}

int fake_read_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	int result = list_folder(backend, path, pool, out);
	string_vec parts = path_parts(pool, path);
	if (out->n && parts.n == 3 && text_equal(parts.at[0], "proc") && text_equal(parts.at[2], "task"))
		qsort_r(out->at, out->n, sizeof *out->at, by_creation, (void *)kernel_of(backend)->model);
	return result;
}

const struct model_cgroup *cgroup_at(const struct kernel *kernel, const char *path)
{
	SCRATCH_POOL(scratch, kernel->pool);
	string_vec parts = path_parts(scratch, path);
	const char *rest = text_after(path_of(scratch, &parts, parts.n), CGROUP_MOUNT);
	return rest && (!*rest || *rest == '/') ? model_cgroup(kernel->model, rest + (*rest == '/')) : NULL;
}

static int watch_folder(struct backend *backend, const char *path)
{
	struct kernel *kernel = kernel_of(backend);
	const struct model_cgroup *cgroup = cgroup_at(kernel, path);
	if (!cgroup || !cgroup_life_at(cgroup, kernel->now))
		return -ENOENT;
	kernel->watched_folders[cgroup - kernel->model->cgroups.at] = true;
	return 0;
}

static bool folders_changed(struct backend *backend)
{
	struct kernel *kernel = kernel_of(backend);
	bool changed = kernel->folders_changed;
	kernel->folders_changed = false;
	return changed;
}

/* A cgroup that lives only once cannot come back, so there is nothing to wake for. */
static int watch_cgroup(struct backend *backend, const char *path)
{
	struct kernel *kernel = kernel_of(backend);
	const struct model_cgroup *cgroup = cgroup_at(kernel, path);
	if (!cgroup || cgroup->lives.n < 2)
		return 0;
	const struct span *life = cgroup_life_at(cgroup, kernel->now);
	vec_each (watched, &kernel->watched_cgroups)
		if (text_equal(watched->path, path)) {
			watched->life = life;
			return 0;
		}
	vec_add(kernel->pool, &kernel->watched_cgroups,
		(struct watched_cgroup){ pool_strdup(kernel->pool, path), cgroup, life });
	return 0;
}

static int identify_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out)
{
	const struct kernel *kernel = kernel_of(backend);
	const struct model_cpu *known =
		model_cpu(kernel->model, cpu_is_any(cpu) ? first_online_cpu(kernel, NULL) : cpu);
	if (!known)
		return -ENOENT;
	*out = kernel->model->identity;
	if (known->cpuid)
		snprintf(out->cpuid, sizeof out->cpuid, "%s", known->cpuid);
	return 0;
}

const struct file_ops fake_file_ops = {
	.read_file = read_file,
	.write_file = write_file,
	.list_folder = list_folder,
	.watch_folder = watch_folder,
	.folders_changed = folders_changed,
	.watch_cgroup = watch_cgroup,
	.identify_cpu = identify_cpu,
};
