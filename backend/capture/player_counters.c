/* Which captured counter stands behind each one that a replay opens, and what it reads. Also the times. */
#include "backend/capture/playing.h"

#include <errno.h>
#include <stdio.h>

enum { ENABLED = 1, RUNNING, N_HEAD };

static struct played *played_of(const struct player *player, struct handle handle)
{
	return &player->handles.at[handle.fd];
}

/* Declares `member` as each counter of a replay's group in turn. */
#define group_each(member, player, leader)                                                                   \
	for (struct played * (member) = handle_is_open(leader) ? played_of(player, leader) : NULL; (member); \
	     (member) = handle_is_open((member)->next) ? played_of(player, (member)->next) : NULL)

#define alike_each(counter, player, pos) \
	for (struct captured * (counter) = (player)->alikes.at[pos].first; (counter); (counter) = (counter)->next_alike)

static struct handle add_handle(struct player *player, struct played played)
{
	struct handle handle = player->free_handle;
	if (!handle_is_open(handle)) {
		vec_add(player->pool, &player->handles, played);
		return (struct handle){ (int)player->handles.n - 1 };
	}
	player->free_handle = played_of(player, handle)->next;
	*played_of(player, handle) = played;
	return handle;
}

static int play_open_cgroup(struct backend *backend, const char *path, struct handle *out)
{
	struct player *player = player_of(backend);
	const char *cgroup = text_after(path, LOG_CGROUP_ROOT) ?: path;
	int rc = player_result(player, "cgroup", cgroup);
	if (rc == 0)
		*out = add_handle(player, (struct played){ .cgroup = pool_strdup(player->pool, cgroup) });
	return rc;
}

static bool is_live(const struct captured *counter)
{
	return counter->id && !counter->is_closed;
}

static void bind(struct played *played, struct captured *source)
{
	if (played->source)
		played->source->users--;
	played->source = source;
	played->is_stranded = source->is_closed;
	source->users++;
}

static bool group_uses(const struct player *player, struct handle leader, const struct captured *counter)
{
	group_each (member, player, leader)
		if (member->source == counter)
			return true;
	return false;
}

/* One that was in that captured group, and that the replay's group does not have yet. */
static struct captured *find_in_group(const struct player *player, size_t alike, const struct captured *captured_leader,
				      struct handle leader)
{
	alike_each (counter, player, alike)
		if (is_live(counter) && counter->leader == captured_leader && !group_uses(player, leader, counter))
			return counter;
	return NULL;
}

/* Metrics count one event in several groups. Which of them a replay's group means shows only as its members come. */
static struct captured *find_with_group(struct player *player, size_t alike, struct handle leader)
{
	struct captured *found = find_in_group(player, alike, played_of(player, leader)->source->leader, leader);
	if (found)
		return found;
	alike_each (counter, player, alike) {
		bool has_all = is_live(counter) && counter->leader != played_of(player, leader)->source->leader;
		group_each (member, player, leader)
			has_all = has_all && find_in_group(player, member->alike, counter->leader, leader);
		if (!has_all)
			continue;
		group_each (member, player, leader) {
			struct captured *better = find_in_group(player, member->alike, counter->leader, leader);
			if (better)
				bind(member, better);
		}
		return counter;
	}
	return NULL;
}

/* How well it answers an open behind `n_before` others, when none was captured in their group. 0 is not at all. */
static int rank_as_source(const struct captured *counter, size_t n_before)
{
	enum { CLOSED_AGAIN = 1, IN_USE, REFUSED_ANYWHERE, FREE, REFUSED_IN_SUCH_A_GROUP };
	if (!counter->refused)
		return counter->is_closed ? CLOSED_AGAIN : counter->users ? IN_USE : FREE;
	if (n_before && counter->n_before == n_before)
		return REFUSED_IN_SUCH_A_GROUP;
	bool group_at_fault = counter->refused == EINVAL || counter->refused == E2BIG || counter->refused == ENOSPC;
	return counter->n_before && group_at_fault ? 0 : REFUSED_ANYWHERE;
}

static struct captured *choose_source(struct player *player, size_t alike, const char *event, struct handle leader)
{
	struct captured *best = handle_is_open(leader) ? find_with_group(player, alike, leader) : NULL;
	if (best)
		return best;
	size_t n_before = 0;
	group_each (member, player, leader)
		n_before++;
	/* A weak group that the first target refused was split, and so never tried on the others. */
	size_t anywhere = n_before ? player_find_alike(player, event, "") : MAP_ABSENT;
	if (anywhere != MAP_ABSENT)
		alike_each (counter, player, anywhere)
			if (counter->refused == EINVAL && counter->n_before == n_before)
				return counter;
	alike_each (counter, player, alike)
		if (rank_as_source(counter, n_before) > (best ? rank_as_source(best, n_before) : 0))
			best = counter;
	return best;
}

/* An uncore counter may have been captured on another CPU of its domain. */
static size_t find_on_other_cpu(struct player *player, const struct counter_request *request, const char *event)
{
	char target[sizeof "cpu -2147483648"];
	if (request->tid != ANY_TASK || handle_is_open(request->cgroup) ||
	    !player->guide->same_counter(player->guide, &request->attr, request->cpu, request->cpu))
		return MAP_ABSENT;
	for (struct cpu cpu = { 0 }; cpu.number < CPU_LIMIT; cpu.number++) {
		snprintf(target, sizeof target, "cpu %d", cpu.number);
		size_t alike = player_find_alike(player, event, target);
		if (alike != MAP_ABSENT &&
		    player->guide->same_counter(player->guide, &request->attr, request->cpu, cpu))
			return alike;
	}
	return MAP_ABSENT;
}

static size_t find_choices(struct player *player, const struct counter_request *request, const char *event,
			   const char *target)
{
	size_t alike = player_find_alike(player, event, target);
	if (alike != MAP_ABSENT)
		return alike;
	if (map_find_text(&player->opened_events, event) != MAP_ABSENT)
		return find_on_other_cpu(player, request, event);
	/* What the first target refuses is not tried on the others. */
	return map_find_text(&player->targets, target) != MAP_ABSENT ? player_find_alike(player, event, "")
								     : MAP_ABSENT;
}

static int refuse_open(struct player *player, const struct counter_request *request, const char *target)
{
	const char *name = player->guide->event_name(player->guide, &request->attr),
		   *on_cpu = text_after(target, "cpu");
	if (on_cpu)
		return player_refuse(player, "%s was not captured on CPU%s", name, on_cpu);
	return player_refuse(player, "%s was not captured for %s", name,
			     text_equal(target, "workload") ? "a command" : target);
}

static int play_open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct player *player = player_of(backend);
	if (player->has_refused)
		return -ECANCELED;
	SCRATCH_POOL(scratch, player->pool);
	struct buffer event = { .pool = scratch }, target = { .pool = scratch };
	name_event(&event, &request->attr);
	name_target(&target, request->tid, player->held, request->cpu,
		    handle_is_open(request->cgroup) ? played_of(player, request->cgroup)->cgroup : NULL);
	size_t alike = find_choices(player, request, buffer_text(&event), buffer_text(&target));
	struct captured *source =
		alike == MAP_ABSENT ? NULL : choose_source(player, alike, buffer_text(&event), request->leader);
	int rc = source                 ? -source->refused
		 : request->is_optional ? -EOPNOTSUPP
					: refuse_open(player, request, buffer_text(&target));
	if (!source || rc < 0)
		return rc;
	*out = add_handle(player, (struct played){ .attr = request->attr,
						   .alike = alike,
						   .reads_group = request->attr.base.read_format & PERF_FORMAT_GROUP,
						   .leader = request->leader,
						   .next = NO_HANDLE });
	bind(played_of(player, *out), source);
	struct played *last = NULL;
	group_each (member, player, request->leader)
		last = member;
	if (last)
		last->next = *out;
	return 0;
}

static int play_switch(struct player *player, const char *call, struct handle counter)
{
	char id[sizeof "18446744073709551615"];
	snprintf(id, sizeof id, "%zu", played_of(player, counter)->source->id);
	return player_result(player, call, id);
}

static int play_enable(struct backend *backend, struct handle counter)
{
	return play_switch(player_of(backend), "enable", counter);
}

static int play_disable(struct backend *backend, struct handle counter)
{
	return play_switch(player_of(backend), "disable", counter);
}

static const char *name_of(const struct player *player, const struct played *played)
{
	return player->guide->event_name(player->guide, &played->attr);
}

static bool choose_by_filter(struct player *player, struct played *played, const char *filter)
{
	alike_each (counter, player, played->alike)
		if (!text_same(played->source->filter, filter) && counter->id && text_same(counter->filter, filter) &&
		    (!counter->is_closed || counter->filter_refused))
			bind(played, counter);
	return text_same(played->source->filter, filter);
}

static int play_set_filter(struct backend *backend, struct handle counter, const char *filter)
{
	struct player *player = player_of(backend);
	struct played *played = played_of(player, counter);
	played->has_filter = true;
	if (!choose_by_filter(player, played, filter))
		return player_refuse(player, "%s was not captured with the filter '%s'", name_of(player, played),
				     filter);
	return -played->source->filter_refused;
}

static bool is_for_round(const struct player *player, const struct played *played)
{
	return player->round == player->step.number && played->round != player->round;
}

/* 0, or how the read fails. */
static int find_reading(struct player *player, struct played *played, const struct logged_reading **reading)
{
	if (played->source->filter && !played->has_filter && !choose_by_filter(player, played, NULL))
		return -player_refuse(player, "%s was captured only with a filter", name_of(player, played));
	const struct captured *source = played->source;
	*reading = &source->latest;
	/* Before a round, such a read only tests a group, and the captured one did not hold. */
	if (played->is_stranded && !is_for_round(player, played))
		return ECHILD;
	if (played->is_stranded)
		return -player_refuse(player, "%s was opened, but never counted, in the captured run",
				      name_of(player, played));
	if (!is_for_round(player, played))
		return source->lost;
	if (source->round == player->round) {
		*reading = &source->of_round;
		return 0;
	}
	if (player->step.has_round && source->step != player->round && !source->is_closed)
		return -player_refuse(player, "%s:%zu: the step that ends here has no reading of %s",
				      player->reader.log->path, player->reader.line, name_of(player, played));
	return source->lost;
}

/* Members whose times differ from the leader's were not counted with it. The group is then given as one that has
 * fallen apart, so that each is read alone, with its own times. */
static ssize_t play_read_counter(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	struct player *player = player_of(backend);
	const bool is_group = played_of(player, counter)->reads_group;
	uint64_t *words = bytes;
	size_t n_values = 0;
	bool in_step = true;
	group_each (member, player, counter) {
		const struct logged_reading *reading = &member->source->latest;
		if (size < (N_HEAD + (is_group ? n_values + 1 : 0)) * sizeof *words)
			return -ENOSPC;
		int cause = player->has_refused ? ECANCELED : find_reading(player, member, &reading);
		if (cause)
			return cause > 0 ? -cause : cause == LOG_READ_SHORT ? (ssize_t)sizeof *words : 0;
		in_step &=
			!n_values || (words[ENABLED] == reading->enabled_ns && words[RUNNING] == reading->running_ns);
		if (!n_values) {
			words[ENABLED] = reading->enabled_ns;
			words[RUNNING] = reading->running_ns;
		}
		words[is_group ? N_HEAD + n_values : 0] = reading->value;
		n_values++;
		if (!is_group)
			break;
	}
	size_t n_given = in_step ? n_values : 1, left = n_given;
	group_each (member, player, counter) {
		member->round = player->round;
		if (!--left)
			break;
	}
	if (is_group)
		words[0] = n_given;
	return (ssize_t)((N_HEAD + (is_group ? n_given : 0)) * sizeof *words);
}

static void play_close(struct backend *backend, struct handle handle)
{
	struct player *player = player_of(backend);
	struct played *played = played_of(player, handle);
	if (played->cgroup) {
		pool_release(played->cgroup);
	} else {
		played->source->users--;
		group_each (member, player, played->leader)
			if (member->next.fd == handle.fd)
				member->next = played->next;
	}
	*played = (struct played){ .next = player->free_handle };
	player->free_handle = handle;
}

static int read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out)
{
	struct player *player = player_of(backend);
	buffer_clear(&player->key);
	name_time_owner(&player->key, owner);
	const char *whose = buffer_text(&player->key);
	const struct answer *answer = answers_find(&player->answers, "times", whose);
	bool is_stale = answer && player->step.has_round && answer->step != player->step.number;
	if (!answer || (is_stale && player->round == player->step.number))
		return player_refuse(player, "user_time and system_time were not captured for %s", whose);
	return answer_times(answer, out);
}

static uint64_t now_ns(struct backend *backend)
{
	struct player *player = player_of(backend);
	struct step *step = &player->step;
	return step->times_taken < step->times.n ? step->times.at[step->times_taken++] : player->clock_ns;
}

const struct counter_ops player_counter_ops = {
	.open_cgroup = play_open_cgroup,
	.open_counter = play_open_counter,
	.enable = play_enable,
	.disable = play_disable,
	.set_filter = play_set_filter,
	.read_counter = play_read_counter,
	.close = play_close,
	.read_times = read_times,
	.now_ns = now_ns,
};
