/* events.h: events as one line of text, so that a table can say what a name must become. */
#pragma once

#include "engine/event/parse.h"
#include "support/sysfs.h"

/* A context on this machine, with the tests' vendor tables. */
struct event_context *test_context(struct sysfs *sysfs);
/* The events of an -e argument. A fault in it fails the test. */
struct event_list test_events(struct event_context *context, const char *text);
/* For each event "unique name=type:config", then what is not the default, with " | " between events:
 * c1 to c4 (config1 to config4), -u -k -h -I -G -H (exclude bits), p (precise_ip), D, e, g (group), W, o (origin, where
 * it is not the event's place), scale and unit, per-pkg, snapshot, percore, filter. Numbers of the attr are in hex. */
const char *describe_events(const struct event_list *list);
/* The error's words, and its hint after a newline. */
const char *describe_error(const struct error *err);
