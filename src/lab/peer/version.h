/* version.h: what must be left aside to compare our rows with those of a perf from 6.19 on, such as 7.3.
 * It has no built-in ratios, other default events, another layout, other statuses for a refusal, and other names for
 * the events of PMUs that it does not merge. None of that is a fault. */
#pragma once

#include "lab/peer/peer.h"

bool peer_is_newer(const struct peer *peer);
/* The value of --dialect that prints most like this perf. */
const char *peer_dialect(const struct peer *peer);
/* The version that these options of stat give to --dialect, or NULL. */
const char *dialect_asked_for(struct pool *pool, string_vec args);
/* The name that such a perf prints for our event: "imc_0/reads/" for "reads [imc_0]". */
const char *newer_event_name(struct pool *pool, const char *name);
/* Rewrites either side's rows so that the two can be compared. Does nothing for an older perf. */
void peer_align_rows(struct pool *pool, const struct peer *peer, struct result *result);
/* Such a perf prints no report, and exits 1, when none of the events is supported. */
bool found_no_supported_event(const struct result *theirs);
bool all_are_unsupported(const struct result *result);
/* Whether these options of stat count the default events. */
bool counts_default_events(struct pool *pool, string_vec args);
