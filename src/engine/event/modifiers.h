/* modifiers.h: the letters after an event or a group, as in cycles:uk and {a,b}:W. */
#pragma once

#include "engine/event/event.h"

struct modifiers {
	bool user, kernel, hypervisor, non_idle, guest, host;
	bool most_precise, sample_read, pinned, weak, exclusive, bpf, retire_latency;
	unsigned precise;
	bool any;
};

/* Whether `text` has no letter but those of modifiers. True for "". */
bool modifiers_spelled(const char *text);
bool modifiers_parse(const char *text, struct modifiers *modifiers, struct error *err);
/* Gives an event its own modifiers and those of its group, less the group's D and e, which are for the leader. */
void modifiers_apply(const struct modifiers *own, const struct modifiers *group, struct event *event);
