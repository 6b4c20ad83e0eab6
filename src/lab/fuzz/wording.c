#include "lab/fuzz/finding.h"

struct phrase {
	const char *name, *words;
};

static const struct phrase symptoms[] = {
	{ "status", "a wrong exit status" },
	{ "unread", "a line that is no row" },
	{ "missing", "a missing row" },
	{ "surplus", "a surplus row" },
	{ "uncounted", "no count where there is one" },
	{ "counted", "a count where there is none" },
	{ "time", "a wrong time stamp" },
	{ "count", "a wrong count" },
	{ "cpus", "a wrong number of CPUs" },
	{ "running", "a wrong running percentage" },
	{ "spread", "a wrong spread" },
	{ "state", "a wrong state" },
	{ "figure", "a wrong ratio or metric" },
	{ 0 },
};

static const struct phrase traits[] = {
	{ "task", "a task as the target" },
	{ "attached", "-p" },
	{ "tids", "-t" },
	{ "allthreads", "-a --per-thread" },
	{ "hybrid", "two kinds of core" },
	{ "scheduled", "few hardware counters" },
	{ "watchdog", "the NMI watchdog" },
	{ "moves", "a task that moves between CPUs" },
	{ "metric", "-M" },
	{ "merge", "--hybrid-merge" },
	{ "onekind", "an event of one kind of core" },
	{ "uncore", "an uncore event" },
	{ "boxes", "several PMUs" },
	{ "domain", "an uncore PMU for less than a socket" },
	{ "unit", "a scaled unit" },
	{ "perpkg", "a per-pkg event" },
	{ "snapshot", "a snapshot event" },
	{ "raw", "a raw event" },
	{ "percore", "a percore event" },
	{ "showthread", "--percore-show-thread" },
	{ "clock", "a clock event" },
	{ "faults", "a software event" },
	{ "repeat", "-r" },
	{ "intervals", "-I" },
	{ "summary", "--summary" },
	{ "shortend", "a short last interval" },
	{ "delay", "-D" },
	{ "places", "an aggregation option" },
	{ "bycpu", "-A" },
	{ "fields", "CSV or JSON" },
	{ "json", "-j" },
	{ "cgroup", "a cgroup" },
	{ "each", "several cgroups" },
	{ "absent", "a CPU on which the cgroup never runs" },
	{ "subset", "-C" },
	{ "offline", "an offline CPU" },
	{ "gaps", "gaps in the CPU numbers" },
	{ "oddids", "unusual topology ids" },
	{ "repeatedids", "core ids that repeat" },
	{ "idle", "a thread that never runs" },
	{ "exits", "a thread that exits" },
	{ "group", "a group" },
	{ "weak", "a weak group" },
	{ "twice", "an event named twice" },
	{ "refused", "an unsupported event" },
	{ "noscale", "--no-scale" },
	{ "multiplexed", "multiplexing" },
	{ "starved", "a counter that never runs" },
	{ "huge", "a count above 2^53" },
	{ 0 },
};

/* The first that fits is taken, so a row comes before those that need less. */
const struct known_difference known_differences[] = {
	{ "perf-count-uncore-boxes-repeat", "`-r` with merged PMUs" },
	{ "perf-count-hybrid-merge-repeat", "`-r` with merged PMUs" },
	{ "perf-count-uncore-boxes-twice", "one uncore or merged hybrid event named twice" },
	{ "perf-count-hybrid-merge-twice", "one uncore or merged hybrid event named twice" },
	{ "perf-count-uncore-subset", "`-C` with several CPUs of an uncore counter's domain" },
	{ "perf-count-snapshot-subset", "`-C` with several CPUs of an uncore counter's domain" },
	{ "perf-surplus-uncore-places-subset", "`-C` with several CPUs of an uncore counter's domain" },
	{ "perf-count-repeat-places", "`-r` with `-A` or `--per-...`" },
	{ "perf-spread-repeat-places", "`-r` with `-A` or `--per-...`" },
	{ "perf-figure-clock-intervals", "`-I`: CPUs utilized, and metrics over `duration_time`" },
	{ "perf-count-task-hybrid", "a task on a hybrid" },
	{ "perf-count-hybrid-percore", "`percore` on a PMU whose CPUs are not the first" },
	{ "perf-cpus-hybrid-merge-places", "`cpus` of merged PMUs" },
	{ "perf-count-huge", "a count above 2^53, or a sum above 2^64" },
	{ "perf-count-repeat-starved", "a run of `-r` in which a counter never ran" },
	{ "perf-count-snapshot-multiplexed", "a multiplexed `snapshot` event" },
	{ "perf-running-fields", "the running percentage in CSV and JSON" },
	{ "perf-counted-places-starved", "a PMU, kind of core or `percore` thread of a merged row gets no counter" },
	{ "perf-running-perpkg", "the running percentage of a `per-pkg` event, or of a merged hybrid task" },
	{ "perf-running-task-hybrid-merge", "the running percentage of a `per-pkg` event, or of a merged hybrid task" },
	{ "perf-uncounted-perpkg-places", "a `per-pkg` event by socket, or by CPU" },
	{ "perf-surplus-perpkg-places", "a `per-pkg` event by socket, or by CPU" },
	{ "perf-uncounted-snapshot-intervals-summary", "a `snapshot` event in `--summary`" },
	{ "perf-uncounted-places-cgroup-absent", "a cgroup that did not run on some CPU of the row" },
	{ "perf-surplus-hybrid-places", "a hybrid PMU where it has no CPUs" },
	{ "perf-running-places-starved", "one CPU of a row gets no counter" },
	{ "perf-figure-percore-clock", "a `percore` row beside a clock" },
	{ "perf-missing-uncore-places-subset-starved",
	  "an uncore event gets no counter, and is read outside its cpumask" },
	{ "perf-missing-places-repeatedids", "cores whose ids repeat within a socket" },
	{ "perf-figure-hybrid-clock", "GHz and rates of one kind of core" },
	{ "perf-figure-fields-json", "JSON, a count with no ratio" },
	{ 0 },
};

static const char *words_for(const struct phrase *phrase, const char *name)
{
	while (phrase->name && !text_equal(phrase->name, name))
		phrase++;
	return phrase->words ?: name;
}

const char *signature_in_words(struct pool *pool, struct signature signature)
{
	struct buffer text = { .pool = pool };
	buffer_put(&text, words_for(symptoms, symptom_name(signature.failure.symptom)));
	const char *separator = ", with ";
	for (size_t trait = 0; trait < traits_count(); trait++) {
		trait_set rest = signature.traits >> trait;
		if (!(rest & 1))
			continue;
		buffer_printf(&text, "%s%s", separator, words_for(traits, trait_name(trait)));
		rest >>= 1;
		separator = rest & (rest - 1) ? ", " : " and ";
	}
	return buffer_text(&text);
}

const char *signature_known_difference(struct pool *pool, struct signature signature)
{
	struct signature known;
	for (const struct known_difference *difference = known_differences; difference->row; difference++)
		if (signature_parse(pool, difference->signature, &known) && signature_explains(known, signature))
			return difference->row;
	return NULL;
}
