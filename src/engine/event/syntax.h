/* syntax.h: an -e argument taken apart. Knows no machine, and so no name's meaning. */
#pragma once

#include "engine/event/modifiers.h"

struct term {
	const char *name;
	const char *value; /* less its quotes; NULL if there is no '=' */
};

typedef VEC(struct term) term_list;

struct event_syntax {
	const char *text; /* all of it, as typed */
	size_t offset;    /* in the argument */
	enum { FORM_NAME, FORM_TRACEPOINT, FORM_BREAKPOINT } form;
	/* What stands before the terms and the modifiers: an event, a PMU, "system:name", or what follows "mem:". */
	const char *head;
	const char *terms_text; /* what stands between the slashes, or NULL if there are none */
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
/* Adds to an error where in the argument its cause is. Returns false. */
bool syntax_point_at(const char *argument, size_t offset, struct error *err);
