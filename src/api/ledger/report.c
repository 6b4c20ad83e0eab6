/* From a ledger to rows. Each region's sums become a snapshot, and go through the same reporter as a run's. */
#include "api/ledger/ledger.h"

#include "base/text.h"
#include "engine/event/parse.h"
#include "engine/rows/reporter.h"

/* One thread's calls of a region, as they were when the report began. */
struct visit {
	const struct ledger_thread *thread;
	struct node *node;
	uint64_t calls;
	uint64_t *sum;
	uint64_t inner_calls; /* of all regions within it */
	struct visit *outer;  /* or NULL */
};

struct node {
	struct region_id id;
	VEC(struct visit *) visits;
	VEC(struct node *) children;
};

struct ledger_reader {
	struct pool *pool;
	const struct ledger *ledger;
	struct machine *machine;
	struct event_list *events;
	const struct aggregation *aggregation;
	struct session *session; /* never opened: it holds the logs, and words the notes */
	struct gaps gaps;
	struct node root;
	VEC(struct node *) nodes;
	VEC(struct visit *) visits; /* each after its outer one */
	struct map nodes_by_path, visits_by_offset, threads;
	VEC(const struct ledger_thread *) thread_copies;
	VEC(struct row) rows;
	bool has_lost;
};

typedef VEC(ledger_offset) offsets;

/* The records of a list, oldest first. */
static offsets list_records(struct ledger_reader *reader, ledger_offset newest, size_t size)
{
	offsets all = { 0 };
	struct map seen = { .pool = reader->pool };
	const ledger_offset *next;
	for (ledger_offset at = newest; (next = ledger_at(reader->ledger, at, size)) && map_add(&seen, &at, sizeof at);
	     at = *next)
		vec_add(reader->pool, &all, at);
	vec_sort(&all, compare_ints); /* ledger_at() has shown that each fits an int */
	return all;
}

static void note_loss(struct ledger_reader *reader, const char *text)
{
	reader->has_lost = true;
	notes_add(reader->machine->notes, "%s", text);
}

static void take_outcome(struct ledger_reader *reader, struct event_pos pos, const struct ledger_counter *counter)
{
	struct event *event = &reader->events->events.at[pos.pos];
	struct event_log *log = &session_set(reader->session)->logs[pos.pos];
	log->unsupported |= counter->place.status == PLACE_UNSUPPORTED;
	log->group_broken |= counter->place.status == PLACE_GROUP_BROKEN;
	log->open_errno = counter->open_errno ?: log->open_errno;
	log->read_errno = counter->read_errno ?: log->read_errno;
	if (event->source == SOURCE_LEVEL) {
		event->uncountable = true;
		notes_add(reader->machine->notes,
			  "%s: not supported: it has one value for the whole machine, and none for a region",
			  event->name);
	}
	if (!counter->group)
		event->group.id = 0;
	if (counter->user_only && !event->attr.base.exclude_kernel)
		event_fall_back_to_user(reader->events->pool, event);
}

/* A checked copy of the thread's record, or NULL. */
static const struct ledger_thread *take_thread(struct ledger_reader *reader, ledger_offset offset)
{
	size_t n_events = reader->events->events.n,
	       size = sizeof(struct ledger_thread) + n_events * sizeof(struct ledger_counter);
	size_t known = map_find(&reader->threads, &offset, sizeof offset);
	if (known != MAP_ABSENT)
		return reader->thread_copies.at[known];
	const struct ledger_thread *shared = ledger_at(reader->ledger, offset, size);
	if (!shared || !shared->n_words ||
	    !ledger_at(reader->ledger, shared->overhead, shared->n_words * sizeof(uint64_t)))
		return NULL;
	struct ledger_thread *thread = pool_alloc(reader->pool, 1, size);
	*thread = (struct ledger_thread){
		shared->pid, shared->tid, { shared->name[0], shared->name[1] }, shared->n_words, shared->overhead
	};
	for (struct event_pos pos = { 0 }; pos.pos < n_events; pos.pos++) {
		const struct ledger_counter *counter = &shared->counters[pos.pos];
		thread->counters[pos.pos].place = counter->place;
		if (!frame_place_fits(thread->counters[pos.pos].place, thread->n_words))
			return NULL;
		take_outcome(reader, pos, counter);
	}
	map_intern(&reader->threads, &offset, sizeof offset, reader->thread_copies.n);
	return *vec_add(reader->pool, &reader->thread_copies, thread);
}

static struct node *node_below(struct ledger_reader *reader, struct node *parent, const char *name)
{
	bool is_outermost = parent == &reader->root;
	char *path =
		is_outermost ? pool_strdup(reader->pool, name) : text_concat(reader->pool, parent->id.path, "/", name);
	size_t pos = map_intern_text(&reader->nodes_by_path, path, reader->nodes.n);
	if (pos < reader->nodes.n) {
		pool_release(path);
		return reader->nodes.at[pos];
	}
	struct node *node = pool_one(reader->pool, struct node);
	node->id = (struct region_id){ path, path + (is_outermost ? 0 : strlen(parent->id.path) + 1),
				       is_outermost ? 0 : parent->id.depth + 1 };
	vec_add(reader->pool, &parent->children, node);
	return *vec_add(reader->pool, &reader->nodes, node);
}

/* The thread may still be running. Its sum is whole if no call ended during the copy. */
static struct visit *take_visit(struct ledger_reader *reader, const struct ledger_region *region,
				const struct ledger_thread *thread)
{
	enum { MOST_TRIES = 100000 };
	struct visit visit = { thread, .sum = pool_array(reader->pool, thread->n_words, uint64_t) };
	int tries = 0;
	do {
		visit.calls = region->calls;
		for (size_t i = 0; i < thread->n_words; i++)
			visit.sum[i] = region->sums[visit.calls % 2 * thread->n_words + i];
	} while (region->calls != visit.calls && ++tries < MOST_TRIES);
	return pool_copy(reader->pool, &visit, 1, sizeof visit);
}

static bool take_region(struct ledger_reader *reader, ledger_offset offset)
{
	const struct ledger_region *region = ledger_at(reader->ledger, offset, sizeof *region);
	const struct ledger_thread *thread = take_thread(reader, region->thread);
	const char *name = ledger_text(reader->ledger, region->name);
	ledger_offset parent_offset = region->parent;
	size_t above = map_find(&reader->visits_by_offset, &parent_offset, sizeof parent_offset);
	struct visit *outer = above == MAP_ABSENT ? NULL : reader->visits.at[above];
	struct node *parent = outer ? outer->node : parent_offset ? NULL : &reader->root;
	if (!thread || !name || !parent || parent->id.depth >= REGION_DEPTH_LIMIT ||
	    !ledger_at(reader->ledger, offset, sizeof *region + 2 * sizeof(uint64_t) * thread->n_words))
		return false;
	struct node *node = node_below(reader, parent, pool_strndup(reader->pool, name, REGION_NAME_LIMIT));
	map_intern(&reader->visits_by_offset, &offset, sizeof offset, reader->visits.n);
	struct visit *visit = *vec_add(reader->pool, &reader->visits, take_visit(reader, region, thread));
	visit->node = node;
	visit->outer = outer;
	bool is_open = region->begun > visit->calls;
	if (is_open)
		note_loss(reader,
			  pool_printf(reader->pool, "the region %.700s was not ended: its last call is not counted",
				      node->id.path));
	if (visit->calls || is_open)
		vec_add(reader->pool, &node->visits, visit);
	return true;
}

static struct target *target_of(struct pool *pool, const struct ledger_thread *thread, size_t arrival)
{
	uint64_t name[] = { thread->name[0], thread->name[1] };
	struct target target = { THREAD_TARGET, pool_strndup(pool, (const char *)name, sizeof name), thread->pid,
				 thread->tid, (uint32_t)arrival };
	return pool_copy(pool, &target, 1, sizeof target);
}

static void count_inner_calls(const struct ledger_reader *reader)
{
	for (size_t i = reader->visits.n; i-- > 0;) {
		const struct visit *visit = reader->visits.at[i];
		if (visit->outer)
			visit->outer->inner_calls += visit->calls + visit->inner_calls;
	}
}

/* `overheads` gets each counter's. An empty region counts one read's worth, and each call within it adds two reads. */
static void add_counters(struct ledger_reader *reader, const struct visit *visit, struct counter_set *set,
			 struct snapshot *snapshot, double *overheads)
{
	const struct ledger_thread *thread = visit->thread;
	const uint64_t *empty = ledger_at(reader->ledger, thread->overhead, thread->n_words * sizeof *empty);
	struct target *target = *vec_add(reader->pool, &set->targets, target_of(reader->pool, thread, set->targets.n));
	double n_reads = (double)visit->calls + 2 * (double)visit->inner_calls;
	snapshot->counted_ns += visit->sum[FRAME_TIME];
	for (struct event_pos pos = { 0 }; pos.pos < reader->events->events.n; pos.pos++) {
		struct frame_place place = thread->counters[pos.pos].place;
		struct counter_state state = frame_state(place, visit->sum);
		state.unknown |= !visit->calls;
		overheads[set->counters.n] = place.status || !empty ? 0 : (double)empty[place.value] * n_reads;
		vec_add(reader->pool, &set->counters, (struct counter){ target, ANY_CPU, pos });
		vec_add(reader->pool, &snapshot->states, state);
	}
}

/* The rows of one region, summed over these visits. */
static bool add_rows(struct ledger_reader *reader, struct region_id id, struct visit *const *visits, size_t n_visits,
		     struct error *err)
{
	struct pool *pool = reader->pool;
	struct counter_set *set = pool_copy(pool, session_set(reader->session), 1, sizeof *set);
	struct snapshot snapshot = { 0 };
	double *overheads = pool_array(pool, n_visits * reader->events->events.n, double);
	for (size_t i = 0; i < n_visits; i++) {
		add_counters(reader, visits[i], set, &snapshot, overheads);
		id.calls += visits[i]->calls;
	}
	struct reporter reporter = reporter_new(pool, reader->machine, set, reader->aggregation);
	struct report report = { 0 };
	reporter.gaps = reader->gaps;
	if (!reporter_rows(&reporter, (struct snapshot_span){ NULL, &snapshot }, &report, err))
		return false;
	const struct plan *plan = reporter.plan;
	double *sums = pool_array(pool, plan->sums.n, double);
	for (size_t i = 0; i < set->counters.n; i++)
		sums[plan->contributions[i].sum.pos] += overheads[i];
	struct aggr_id *aggr = NULL;
	for (size_t i = 0; i < report.n_rows; i++) {
		struct row *row = vec_add(pool, &reader->rows, report.rows[i]);
		if (!aggr) {
			id.within = row->aggr;
			aggr = pool_copy(pool, row->aggr, 1, sizeof *aggr);
			aggr->region = pool_copy(pool, &id, 1, sizeof id);
			aggr->label = *aggr->label ? text_concat(pool, id.path, " ", aggr->label) : id.path;
		}
		row->aggr = aggr;
		row->overhead = sums[plan->row_sums[i].pos];
	}
	return true;
}

static bool add_tree(struct ledger_reader *reader, const struct node *node, struct error *err)
{
	size_t step = reader->aggregation->kind == AGGR_THREAD ? 1 : node->visits.n;
	for (size_t i = 0; i < node->visits.n; i += step)
		if (!add_rows(reader, node->id, &node->visits.at[i], step, err))
			return false;
	vec_each (child, &node->children)
		if (!add_tree(reader, *child, err))
			return false;
	return true;
}

static void take_notes(struct ledger_reader *reader)
{
	offsets notes = list_records(reader, reader->ledger->notes, sizeof(struct ledger_note));
	vec_each (offset, &notes) {
		const struct ledger_note *note = ledger_at(reader->ledger, *offset, sizeof *note);
		notes_add(reader->machine->notes, "%s",
			  ledger_text(reader->ledger, *offset + (ledger_offset)sizeof *note) ?: "");
		reader->has_lost |= note->is_loss != 0;
	}
	if (reader->ledger->is_full)
		note_loss(reader, pool_printf(reader->pool,
					      "some regions are not counted: the threads and their regions passed the "
					      "limit of %d MiB",
					      LEDGER_MIB));
}

bool ledger_report(struct pool *pool, const struct ledger *ledger, struct machine *machine, struct event_list *events,
		   const struct aggregation *aggregation, struct report *report, bool *incomplete, struct error *err)
{
	struct session *session =
		session_new(pool, machine, events, &(struct session_config){ .target.kind = TARGET_SELF });
	struct ledger_reader reader = { pool, ledger, machine, events, aggregation, session };
	reader.nodes_by_path.pool = reader.visits_by_offset.pool = reader.threads.pool = pool;
	reader.gaps = reporter_new(pool, machine, session_set(reader.session), aggregation).gaps;
	take_notes(&reader);
	offsets regions = list_records(&reader, ledger->regions, sizeof(struct ledger_region));
	vec_each (offset, &regions)
		if (!take_region(&reader, *offset))
			note_loss(&reader, "some regions are not counted: the program has overwritten their memory");
	count_inner_calls(&reader);
	if (!add_tree(&reader, &reader.root, err))
		return false;
	report->rows = reader.rows.at ?: pool_one(pool, struct row);
	report->n_rows = reader.rows.n;
	report->aggr_mode = aggregation->kind;
	report->has_regions = true;
	report->source = NULL;
	*incomplete = session_explain_gaps(reader.session, reader.gaps) || reader.has_lost;
	return true;
}
