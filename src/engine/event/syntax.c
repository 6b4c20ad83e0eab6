#include "engine/event/syntax.h"

#include "base/text.h"
#include "engine/event/generic.h"

#include <ctype.h>
#include <stdio.h>

#define SPACE " \t\r\n"

struct scanner {
	struct pool *pool;
	const char *at;
	struct error *err;
	size_t n_events;
};

static void skip_space(struct scanner *scanner)
{
	scanner->at += strspn(scanner->at, SPACE);
}

static bool take(struct scanner *scanner, char wanted)
{
	bool there = *scanner->at == wanted;
	scanner->at += there;
	return there;
}

static char *take_length(struct scanner *scanner, size_t length)
{
	scanner->at += length;
	return pool_strndup(scanner->pool, scanner->at - length, length);
}

static char *take_until(struct scanner *scanner, const char *stops)
{
	return take_length(scanner, strcspn(scanner->at, stops));
}

static bool expected(struct scanner *scanner, const char *what)
{
	if (!*scanner->at)
		return error_usage(scanner->err, "%s is missing", what);
	return error_usage(scanner->err, "expected %s before '%.20s'", what, scanner->at);
}

static bool scan_value(struct scanner *scanner, struct term *term)
{
	skip_space(scanner);
	if (!take(scanner, '\'')) {
		term->value = text_trim(take_until(scanner, ",/"));
	} else {
		term->value = take_until(scanner, "'");
		if (!take(scanner, '\''))
			return expected(scanner, "a closing quote");
	}
	skip_space(scanner);
	return *term->value || error_usage(scanner->err, "the term '%.80s' has no value", term->name);
}

/* Stops at the first thing that is no part of the list. */
static bool scan_terms(struct scanner *scanner, term_list *terms)
{
	skip_space(scanner);
	if (!*scanner->at || *scanner->at == '/')
		return true;
	do {
		skip_space(scanner);
		struct term term = { .name = take_until(scanner, "=,/{}" SPACE) };
		if (!*term.name)
			return expected(scanner, "a term");
		skip_space(scanner);
		if (take(scanner, '=') && !scan_value(scanner, &term))
			return false;
		vec_add(scanner->pool, terms, term);
	} while (take(scanner, ','));
	return true;
}

bool syntax_parse_terms(struct pool *pool, const char *text, term_list *terms, struct error *err)
{
	struct scanner scanner = { pool, text, err };
	return scan_terms(&scanner, terms) && (!*scanner.at || expected(&scanner, "a comma"));
}

static bool scan_modifiers(struct scanner *scanner, const char **text, struct modifiers *modifiers)
{
	const char *start = scanner->at;
	*text = take_until(scanner, ",{}" SPACE);
	if (modifiers_parse(*text, modifiers, scanner->err))
		return true;
	scanner->at = start;
	return false;
}

/* In mem:0x1000/8:w the slash begins a length and not terms. */
static size_t breakpoint_length(const char *text)
{
	size_t length = strcspn(text, ":/,{}" SPACE);
	if (text[length] == '/' && isdigit((unsigned char)text[length + 1]))
		length += 1 + strcspn(text + length + 1, ":/,{}" SPACE);
	if (text[length] == ':' && text[length + 1] && strchr("rwx", text[length + 1]))
		length += 1 + strcspn(text + length + 1, ":/,{}" SPACE);
	return length;
}

/* A colon begins modifiers or a tracepoint's name, or is part of a vendor's name such as OFFCORE_RESPONSE:request=X. */
static void scan_name(struct scanner *scanner, struct event_syntax *event)
{
	const char *start = scanner->at;
	char *head = take_until(scanner, "/,{}" SPACE);
	char *first_colon = strchr(head, ':'), *last_colon = strrchr(head, ':');
	event->head = head;
	if (!first_colon)
		return;
	struct generic_event generic;
	*first_colon = '\0';
	bool is_event = strchr(head, '.') || generic_find(head, &generic);
	*first_colon = ':';

	char *end = NULL;
	if (strchr(head, '='))
		end = modifiers_spelled(last_colon + 1) ? last_colon : NULL;
	else if (is_event || (*scanner->at != '/' && modifiers_spelled(first_colon + 1)))
		end = first_colon;
	else {
		event->form = FORM_TRACEPOINT;
		end = strchr(first_colon + 1, ':');
	}
	if (end) {
		*end = '\0';
		scanner->at = start + (end - head);
	}
}

static bool scan_event(struct scanner *scanner, const char *argument, struct event_syntax *event)
{
	take(scanner, '/'); /* perf skips it, and some vendors' guides write /PMU/EVENT/ */
	const char *start = scanner->at;
	*event = (struct event_syntax){ .offset = (size_t)(start - argument), .modifiers_text = "" };
	if (text_after(start, "mem:")) {
		scanner->at += strlen("mem:");
		event->form = FORM_BREAKPOINT;
		event->head = take_length(scanner, breakpoint_length(scanner->at));
	} else {
		scan_name(scanner, event);
	}
	if (!*event->head)
		return expected(scanner, event->form == FORM_BREAKPOINT ? "an address" : "an event");
	if (take(scanner, '/')) {
		const char *terms = scanner->at;
		if (!scan_terms(scanner, &event->terms))
			return false;
		event->terms_text = pool_strndup(scanner->pool, terms, (size_t)(scanner->at - terms));
		if (!take(scanner, '/'))
			return expected(scanner, "the '/' that ends the terms");
	}
	if ((take(scanner, ':') || event->terms_text) &&
	    !scan_modifiers(scanner, &event->modifiers_text, &event->modifiers))
		return false;
	if (event->modifiers.weak) {
		scanner->at = start;
		error_usage(scanner->err, "the modifier 'W' is for a group");
		return error_hint(scanner->err, "write it as in {cycles,instructions}:W");
	}
	event->text = pool_strndup(scanner->pool, start, (size_t)(scanner->at - start));
	skip_space(scanner);
	return true;
}

/* Moves past "{" or "name{". A group's name is shown nowhere. */
static bool take_group_start(struct scanner *scanner)
{
	size_t name_length = strcspn(scanner->at, ":/,{}");
	if (scanner->at[name_length] != '{')
		return false;
	scanner->at += name_length + 1;
	return true;
}

static bool scan_item(struct scanner *scanner, const char *argument, struct item_syntax *item)
{
	skip_space(scanner);
	item->is_group = take_group_start(scanner);
	do {
		struct event_syntax event;
		skip_space(scanner);
		if (*scanner->at == '{')
			return error_usage(scanner->err, "a group cannot hold another group");
		if (++scanner->n_events > EVENT_LIMIT)
			return error_limit(scanner->err, "this passes the limit of %d events", EVENT_LIMIT);
		if (!scan_event(scanner, argument, &event))
			return false;
		vec_add(scanner->pool, &item->events, event);
	} while (item->is_group && take(scanner, ','));
	if (!item->is_group)
		return true;
	if (!take(scanner, '}'))
		return expected(scanner, "the '}' that ends the group");
	const char *letters;
	if (take(scanner, ':') && !scan_modifiers(scanner, &letters, &item->modifiers))
		return false;
	skip_space(scanner);
	return true;
}

bool syntax_parse(struct pool *pool, const char *argument, item_list *items, struct error *err)
{
	struct scanner scanner = { pool, argument, err };
	bool ok;
	do {
		struct item_syntax item = { 0 };
		ok = scan_item(&scanner, argument, &item);
		vec_add(pool, items, item);
	} while (ok && take(&scanner, ','));
	if (ok && *scanner.at)
		ok = expected(&scanner, "a comma");
	return ok || syntax_point_at(argument, (size_t)(scanner.at - argument), err);
}

bool syntax_point_at(const char *argument, size_t offset, struct error *err)
{
	enum { SHOWN_BEFORE = 40, SHOWN = 120 };
	size_t first = offset > SHOWN_BEFORE && strlen(argument) > SHOWN ? offset - SHOWN_BEFORE : 0;
	size_t length = strlen(err->what);
	snprintf(err->what + length, sizeof err->what - length, ", at column %zu of '%s%.*s%s'", offset + 1,
		 first ? "..." : "", SHOWN, argument + first, strlen(argument + first) > SHOWN ? "..." : "");
	return false;
}
