/* From the log's lines to what is known of the captured run. */
#include "backend/capture/playing.h"

#include <limits.h>

/* Far above any real run's, and far below where sums of times would wrap. */
#define TIME_LIMIT (UINT64_C(1) << 62)

/* A line that is being taken apart. After a fault every word is "" and every number 0. */
struct line {
	struct player *player;
	char *rest;
	const char *wanted; /* what was not there, or NULL */
};

static void want(struct line *line, bool is_there, const char *what)
{
	line->wanted = line->wanted ?: is_there ? NULL : what;
}

static char *optional_word(struct line *line)
{
	char *word = NULL;
	if (!line->wanted)
		want(line, log_take_word(&line->rest, &word),
		     "a word in whole quotes, with no escape but \\n and \\xNN");
	return line->wanted ? NULL : word;
}

static const char *take_word(struct line *line)
{
	const char *word = optional_word(line);
	want(line, word, "another word");
	return word ?: "";
}

/* A negative number wraps, as a difference of two counts does. */
static uint64_t as_difference(struct line *line, const char *word)
{
	uint64_t number = 0;
	want(line, text_to_u64(word + (*word == '-'), 10, &number), "a whole number");
	return *word == '-' ? -number : number;
}

static uint64_t as_number(struct line *line, const char *word, uint64_t most)
{
	uint64_t number = as_difference(line, word);
	want(line, number <= most, "a number that is in range");
	return line->wanted ? 0 : number;
}

static uint64_t take_number(struct line *line, uint64_t most)
{
	return as_number(line, take_word(line), most);
}

static int take_result(struct line *line, bool of_read)
{
	int cause;
	want(line, log_parse_result(take_word(line), &cause) && (of_read || cause >= 0),
	     "'ok' or an errno such as EIO");
	return line->wanted ? 0 : cause;
}

static struct captured *counter_with_id(struct line *line, uint64_t id)
{
	struct player *player = line->player;
	want(line, id >= 1 && id <= player->counters.n, "the number of a counter that has been opened");
	return line->wanted ? NULL : player->counters.at[id - 1];
}

static struct captured *take_counter(struct line *line)
{
	return counter_with_id(line, take_number(line, SIZE_MAX));
}

size_t player_find_alike(struct player *player, const char *event, const char *target)
{
	pair_key(&player->key, event, target);
	return map_find(&player->alike_index, player->key.data, player->key.length);
}

static struct captured *add_captured(struct player *player, const char *event, const char *target,
				     struct captured counter)
{
	struct captured *added = pool_copy(player->run_pool, &counter, 1, sizeof counter);
	pair_key(&player->key, event, target);
	size_t pos = map_intern(&player->alike_index, player->key.data, player->key.length, player->alikes.n);
	if (pos == player->alikes.n)
		vec_add(player->pool, &player->alikes, (struct alike){ added, added });
	else
		player->alikes.at[pos].last = player->alikes.at[pos].last->next_alike = added;
	map_add_text(&player->targets, target);
	return added;
}

static void load_open(struct line *line)
{
	struct player *player = line->player;
	struct captured counter = { .id = take_number(line, SIZE_MAX), .latest.clock_ns = player->clock_ns };
	want(line, counter.id == player->counters.n + 1, "the next number for a counter");
	const char *event = take_word(line), *target = take_word(line), *leader = optional_word(line);
	counter.leader = leader ? counter_with_id(line, as_difference(line, leader)) : NULL;
	if (line->wanted)
		return;
	struct captured *added = add_captured(player, event, target, counter);
	added->leader = added->leader ?: added;
	vec_add(player->pool, &player->counters, added);
	map_add_text(&player->opened_events, event);
}

static void load_refused(struct line *line)
{
	const char *event = take_word(line), *target = take_word(line);
	struct captured counter = { .refused = take_result(line, false) };
	counter.n_before = take_number(line, UINT32_MAX);
	want(line, counter.refused, "an errno such as EACCES");
	add_captured(line->player, event, target, counter);
	if (player_find_alike(line->player, event, "") == MAP_ABSENT)
		add_captured(line->player, event, "", counter);
}

static void load_filter(struct line *line)
{
	struct captured *counter = take_counter(line);
	const char *filter = take_word(line);
	int cause = take_result(line, false);
	if (!counter)
		return;
	counter->filter = pool_strdup(line->player->run_pool, filter);
	counter->filter_refused = cause;
}

static void load_close(struct line *line)
{
	struct captured *counter = take_counter(line);
	if (counter)
		counter->is_closed = true;
}

static void load_lost(struct line *line)
{
	struct captured *counter = take_counter(line);
	if (!counter)
		return;
	counter->lost = take_result(line, true);
	counter->step = line->player->step.number;
}

/* Returns the number of the counter after the last that was read. */
static uint64_t load_readings(struct line *line, uint64_t id)
{
	struct player *player = line->player;
	const struct step *step = &player->step;
	char *values = optional_word(line);
	want(line, values, "counts");
	uint64_t surplus_ns = as_difference(line, optional_word(line) ?: "0");
	uint64_t missed_ns = as_difference(line, optional_word(line) ?: "0");
	for (struct captured *counter; values && (counter = counter_with_id(line, id)); id++) {
		const char *value = strsep(&values, ",");
		struct logged_reading *latest = &counter->latest;
		uint64_t enabled_ns = player->clock_ns - latest->clock_ns + surplus_ns;
		latest->value +=
			*value == '~' ? enabled_ns + as_difference(line, value + 1) : as_difference(line, value);
		latest->enabled_ns += enabled_ns;
		latest->running_ns += enabled_ns - missed_ns;
		latest->clock_ns = player->clock_ns;
		counter->lost = 0;
		counter->step = step->number;
		if (step->has_round && counter->round != step->number) {
			counter->of_round = *latest;
			counter->round = step->number;
		}
	}
	return id;
}

static void set_clock(struct line *line, uint64_t time_ns)
{
	struct player *player = line->player;
	struct step *step = &player->step;
	want(line, time_ns >= player->clock_ns && time_ns <= TIME_LIMIT, "a time that is not before the one above");
	want(line, step->wakeup.cause != WAKE_DEADLINE || time_ns >= step->deadline_ns,
	     "a time that is not before the deadline");
	vec_add(player->pool, &step->times, player->clock_ns = time_ns);
}

static void load_now(struct line *line)
{
	set_clock(line, line->player->clock_ns + take_number(line, TIME_LIMIT));
}

static void load_read(struct line *line)
{
	line->player->step.has_round = true;
	line->player->round_ns = line->player->clock_ns;
}

static void tick(struct line *line, const char *lateness)
{
	struct step *step = &line->player->step;
	step->wakeup.cause = WAKE_DEADLINE;
	set_clock(line, step->deadline_ns + as_number(line, lateness, TIME_LIMIT));
	load_read(line);
}

static void load_tick(struct line *line)
{
	tick(line, take_word(line));
}

static void load_done(struct line *line)
{
	line->player->step.is_done = true;
}

static void load_exit(struct line *line, struct workload_end *end)
{
	end->exit_code = (int)take_number(line, UINT8_MAX);
	end->signal = (int)take_number(line, INT8_MAX);
	end->times.user_ns = take_number(line, TIME_LIMIT);
	end->times.system_ns = take_number(line, TIME_LIMIT);
	end->peak_memory_bytes = take_number(line, UINT64_MAX);
}

static void load_woke(struct line *line)
{
	struct wakeup *wakeup = &line->player->step.wakeup;
	const char *cause = take_word(line);
	array_each (name, wakeup_words)
		if (text_equal(*name, cause))
			wakeup->cause = (enum wakeup_cause)(name - wakeup_words);
	want(line, text_equal(wakeup_words[wakeup->cause], cause), "a cause such as 'deadline' or 'exit'");
	if (wakeup->cause == WAKE_WORKLOAD_ENDED) {
		load_exit(line, &wakeup->workload);
	} else if (wakeup->cause == WAKE_SIGNAL) {
		wakeup->signal = (int)take_number(line, INT8_MAX);
		wakeup->signal_reached_workload = take_number(line, 1);
	} else if (wakeup->cause == WAKE_CPU_CHANGED) {
		const char *number = take_word(line);
		wakeup->cpu.number = text_equal(number, "-1") ? -1 : (int)as_number(line, number, CPU_LIMIT - 1);
	} else if (wakeup->cause == WAKE_CGROUP_CHANGED) {
		wakeup->cgroup = pool_printf(line->player->run_pool, LOG_CGROUP_ROOT "%s", take_word(line));
	} else if (wakeup->cause == WAKE_CONTROL) {
		const char *text = take_word(line);
		wakeup->control_length = strnlen(text, sizeof wakeup->control);
		want(line, !text[wakeup->control_length], "a shorter command");
		memcpy(wakeup->control, text, wakeup->control_length);
	}
}

static void load_wait(struct line *line)
{
	struct player *player = line->player;
	const char *period = optional_word(line);
	player->step.ending = ENDS_WAITING;
	player->next_deadline_ns = NO_DEADLINE;
	if (text_same(period, "forever"))
		return;
	player->period_ns = period ? as_difference(line, period) : player->period_ns;
	player->next_deadline_ns = player->last_deadline_ns += player->period_ns;
	want(line, player->last_deadline_ns <= TIME_LIMIT, "a deadline that is in range");
}

static void load_short_step(struct line *line, const char *lateness)
{
	tick(line, lateness);
	char *parts = line->rest;
	parts[strcspn(parts, "#")] = '\0';
	for (uint64_t id = 1; parts;) {
		line->rest = strsep(&parts, ";");
		id = load_readings(line, id);
		want(line, !optional_word(line), "a semicolon or the end of the line");
	}
	load_wait(line);
}

static void load_run(struct line *line)
{
	line->player->step.ending = ENDS_RUN;
}

static void load_end(struct line *line)
{
	line->player->step.ending = ENDS_LOG;
}

static void load_given(struct line *line)
{
	struct player *player = line->player;
	string_vec words = { 0 };
	for (const char *word = take_word(line); word; word = optional_word(line))
		vec_add(player->pool, &words, pool_strdup(player->pool, word));
	vec_add(player->pool, &player->given, words);
}

static void load_answer(struct line *line, const char *call)
{
	struct answers *answers = &line->player->answers;
	const char *subject = take_word(line);
	int cause = take_result(line, false);
	struct answer *answer = answers_get(answers, call, subject);
	answer_set(answers, answer, cause, optional_word(line) ?: "");
	answer->step = line->player->step.number;
}

/* Those with no function are answers. */
static const struct verb {
	const char *name;
	void (*load)(struct line *line);
} verbs[] = {
	{ "tick", load_tick },
	{ "wait", load_wait },
	{ "run", load_run },
	{ "end", load_end },
	{ "woke", load_woke },
	{ "now", load_now },
	{ "read", load_read },
	{ "done", load_done },
	{ "open", load_open },
	{ "refused", load_refused },
	{ "filter", load_filter },
	{ "lost", load_lost },
	{ "close", load_close },
	{ "given", load_given },
	{ "times" },
	{ "file" },
	{ "folder" },
	{ "cgroup" },
	{ "enable" },
	{ "disable" },
	{ "hold" },
	{ "start" },
	{ "watch" },
	{ "control" },
};

static void load_line(struct line *line)
{
	const char *first = optional_word(line);
	if (!first)
		return;
	if (*first >= '0' && *first <= '9') {
		load_readings(line, as_difference(line, first));
	} else if (*first == SHORT_STEP) {
		load_short_step(line, first + 1);
	} else {
		const struct verb *known = array_find(verb, verbs, text_equal(first, verb->name));
		want(line, known, "a word that this pmulab knows, such as 'tick' or 'open'");
		if (known && known->load)
			known->load(line);
		else if (known)
			load_answer(line, first);
	}
}

bool player_load_step(struct player *player)
{
	struct log_reader *reader = &player->reader;
	struct step *step = &player->step;
	*step = (struct step){ .number = step->number + 1,
			       .deadline_ns = player->next_deadline_ns,
			       .wakeup.cause = WAKE_REPLAY_ENDED,
			       .times = { step->times.at, 0, step->times.room } };
	while (step->ending == ENDS_NOT_YET) {
		struct line line = { player, log_read_line(reader), NULL };
		if (!line.rest)
			return !player_refuse(player, "cannot read %s: %s", reader->log->path,
					      reader->failure ? strerror(reader->failure) : "it has been changed");
		load_line(&line);
		want(&line, !optional_word(&line), "the end of the line");
		if (line.wanted)
			return !player_refuse(player, "%s:%zu: the capture is damaged: wanted %s", reader->log->path,
					      reader->line, line.wanted);
	}
	if (reader->offset >= reader->log->end)
		step->ending = ENDS_LOG;
	return true;
}

void player_begin_run(struct player *player)
{
	pool_free(player->run_pool);
	player->run_pool = pool_new(player->pool);
	player->alike_index = player->opened_events = player->targets = (struct map){ .pool = player->run_pool };
	player->counters.n = player->alikes.n = 0;
}
