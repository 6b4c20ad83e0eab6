/* comparison.h: the results of `compare`, free of any format. The table, the gates, baselines and exports read it. */
#pragma once

#include "base/text.h"
#include "tool/compare/statistics.h"

/* A command that was run, or one whose runs come from a baseline. */
struct compared_command {
	const char *label; /* "A", "B"... */
	const char *name;  /* from --name, or else the command line */
	const char *line;
	const struct stored_command *stored; /* NULL if it was run */
	bool through_shell;
	size_t reference; /* the position of the command that it is compared with; its own if there is none */
	uint32_t runs;
};

struct samples {
	VEC(double) values; /* in the order of the runs */
	struct spread spread;
	bool multiplexed; /* in some run */
};

/* An event, a ratio or metric, the wall time or the peak memory. */
struct quantity {
	const char *name, *unit;
	const char *region; /* a region's path, with which the name then begins, as in "outer/inner: cycles"; or NULL */
	/* The name without its event or kind of core, as "insn per cycle" or the "IPC" of cpu_atom/IPC/. Or NULL. */
	const char *short_name;
	int decimals;
	bool is_event;
	bool is_repeat; /* an earlier quantity has the same name: the event is in two groups, or was given twice */
	bool unsupported;
	bool always_zero;           /* see event_is_blind() */
	bool may_be_negative;       /* some sample is */
	struct samples *of_command; /* one for each of the comparison's commands */
};

/* From best to worst. */
enum gate_result { GATE_NONE, GATE_PASSED, GATE_INCONCLUSIVE, GATE_FAILED };

/* What one gate says of one quantity and command. */
struct judgement {
	size_t quantity, command;
	enum gate_result result;
	const char *reason; /* a sentence; NULL if it passed */
};

struct comparison {
	VEC(struct compared_command) commands;
	VEC(struct quantity) quantities;
	VEC(struct judgement) judgements;
	double gate_confidence; /* 0.95, or more where --max-time looks at the gates repeatedly */
	int failed_runs;
	int interrupted_status; /* 0, or the status of the run that a signal cut short */
};

/* Gives it the next label. */
void comparison_add_command(struct pool *pool, struct comparison *comparison, struct compared_command command);
void quantity_add_sample(struct pool *pool, struct quantity *quantity, size_t command, double value);

/* The change from a command's reference to it. False if it has no reference, or either has fewer than two samples. */
bool quantity_change(const struct comparison *comparison, const struct quantity *quantity, size_t command,
		     double confidence, struct change *change);
/* The worst that any gate says of this quantity and command. */
enum gate_result quantity_gate_result(const struct comparison *comparison, const struct quantity *quantity,
				      size_t command);
/* "not supported", "not counted" or "not in baseline": why a command has no sample of it. */
const char *quantity_absence(const struct quantity *quantity, const struct compared_command *command);

/* Appends `before` as it is, then `text` as a JSON string. */
void put_json_after(struct buffer *out, const char *before, const char *text);
/* What follows "REGION:" in a name, or NULL if it does not begin so. With a NULL region, the whole name. */
const char *name_within_region(const char *name, const char *region);
/* A text that is the same for all spellings of an event, such as `faults` and `page-faults`. It ends with the
 * modifiers. */
char *quantity_key(struct pool *pool, const char *name);
