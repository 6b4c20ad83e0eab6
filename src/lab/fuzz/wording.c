#include "lab/fuzz/finding.h"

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

const char *signature_in_words(struct pool *pool, struct signature signature)
{
	struct buffer text = { .pool = pool };
	buffer_put(&text, symptoms[signature.failure.symptom].words);
	const char *separator = ", with ";
	for (size_t trait = 0; trait < traits_count(); trait++) {
		trait_set rest = signature.traits >> trait;
		if (!(rest & 1))
			continue;
		buffer_printf(&text, "%s%s", separator, trait_in_words(trait));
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
