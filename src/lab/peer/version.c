#include "lab/peer/peer.h"

#include "lab/import/pasted/names.h"
#include "tool/options/settings.h"

bool peer_is_newer(const struct peer *peer)
{
	return peer && peer->version >= 6 * PERF_VERSION_MAJOR + 19;
}

const char *peer_dialect(const struct peer *peer)
{
	return peer_is_newer(peer) ? "7.3" : "6.12";
}

const char *dialect_asked_for(struct pool *pool, string_vec args)
{
	struct arguments arguments = { 0 };
	struct error err;
	options_parse(pool, &stat_spec, args.at, args.n, &arguments, &err);
	const struct option_use *use = options_last_use(&arguments, "dialect");
	const struct dialect *dialect = use ? dialect_named(use->value, &err) : NULL;
	return dialect ? dialect->version : use ? use->value : NULL;
}

const char *newer_event_name(struct pool *pool, const char *name)
{
	struct name_parts parts = name_split(pool, name);
	return parts.pmu_in_brackets && parts.pmu ? text_concat(pool, parts.pmu, "/", parts.body, "/", parts.modifiers)
						  : name;
}

void peer_align_rows(struct pool *pool, const struct peer *peer, struct result *result)
{
	if (!peer_is_newer(peer))
		return;
	const struct result whole = *result;
	result->rows = (struct result){ 0 }.rows;
	vec_each (row, &whole.rows) {
		if (row->kind == RESULT_RATIO)
			continue;
		struct result_row *kept = vec_add(pool, &result->rows, *row);
		if (row->kind != RESULT_EVENT)
			continue;
		kept->name = newer_event_name(pool, row->name);
		/* Its column has the number of counters, which is not that of CPUs where several PMUs are merged. */
		struct name_parts parts = name_split(pool, row->name);
		kept->cpus_unknown |= parts.kind >= NAME_TIME && !name_is_core_pmu(parts.pmu ?: "");
	}
}

bool found_no_supported_event(const struct result *theirs)
{
	return theirs->status == 1 && !theirs->rows.n && strstr(theirs->messages, "No supported events found");
}

bool all_are_unsupported(const struct result *result)
{
	return vec_all(row, &result->rows, row->outcome == RESULT_NOT_SUPPORTED);
}

bool counts_default_events(struct pool *pool, string_vec args)
{
	static const char *const choosers[] = { "event", "metrics", "null", "topdown", "transaction", "smi-cost" };
	struct arguments arguments = { 0 };
	struct error err;
	if (!options_parse(pool, &stat_spec, args.at, args.n, &arguments, &err))
		return false;
	return !array_any(option, choosers, options_last_use(&arguments, *option)) ||
	       options_last_use(&arguments, "detailed");
}
