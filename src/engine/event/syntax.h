/* syntax.h: parses an -e argument into names, terms and modifiers, without looking at the machine. */
#pragma once

#include "engine/event/event.h"

/* The letters after an event or a group, as in cycles:uk and {a,b}:W. */
struct modifiers {
	bool user, kernel, hypervisor, non_idle, guest, host;
	bool most_precise, sample_read, pinned, weak, exclusive, bpf, retire_latency, stays_in_group;
	unsigned precise;
	bool any;
};

/* Whether `text` has no letter but those of modifiers. True for "". */
bool modifiers_spelled(const char *text);
bool modifiers_parse(const char *text, struct modifiers *modifiers, struct error *err);
/* Gives an event its own modifiers and those of its group, except the group's D and e, which go to the leader. */
void modifiers_apply(const struct modifiers *own, const struct modifiers *group, struct event *event);

struct term {
	const char *name;
	const char *value; /* without its quotes; NULL if there is no '=' */
};

typedef VEC(struct term) term_list;

struct event_syntax {
	const char *text; /* all of it, as typed */
	size_t offset;    /* in the argument */
	enum { FORM_NAME, FORM_TRACEPOINT, FORM_BREAKPOINT } form;
	/* The text before the terms and the modifiers: an event, a PMU, "system:name", or what follows "mem:". */
	const char *head;
	const char *terms_text; /* the text between the slashes, or NULL if there are none */
	term_list terms;
	const char *modifiers_text; /* or "" */
	struct modifiers modifiers;
};

/* A group, or one event by itself. */
struct item_syntax {
	bool is_group;
	VEC(struct event_syntax) events;
	struct modifiers modifiers;
};

typedef VEC(struct item_syntax) item_list;

bool syntax_parse(struct pool *pool, const char *argument, item_list *items, struct error *err);
/* Parses an alias's text, such as "event=0x3c,edge". */
bool syntax_parse_terms(struct pool *pool, const char *text, term_list *terms, struct error *err);
/* Adds the column and the argument to an error. Returns false. */
bool syntax_point_at(const char *argument, size_t offset, struct error *err);
