/* kind_time.h: puts a task's time on each kind of core into a fixture.
 *
 * The engine measures that time with a `dummy` event on each CPU of the smaller kind, and scales multiplexed counts by
 * it. A fixture can give the readings of those events, if there are two kinds. */
#pragma once

#include "engine/rows/snapshot.h"

/* The event whose counters hold the time: the first on the smaller kind. NULL unless the events are on two kinds. */
const struct event *kind_time_event(const struct counter_set *set);
/* What each of the dummies reads. `state` is of a counter of that event. */
struct reading kind_time_reading(const struct event *event, const struct counter_state *state);
