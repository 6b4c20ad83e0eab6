/* Verdicts as TAP and as JUnit's XML. */
#include "lab/check/check.h"

struct escape {
	const char *from, *to;
};

/* Appends text that is safe for a terminal, with some characters replaced. The last of `escapes` is empty. */
static void put_escaped(struct buffer *out, const char *text, const struct escape *escapes)
{
	while (*text) {
		const struct escape *escape = escapes;
		while (escape->from && !text_after(text, escape->from))
			escape++;
		char character[sizeof "\U0010ffff"] = "";
		size_t length = text_utf8_length(text) ?: 1;
		if (escape->from)
			buffer_put(out, escape->to);
		else
			text_put_printable(out, memcpy(character, text, length));
		text += length;
	}
}

/* U+FFFE and U+FFFF are good UTF-8, but XML has no way to write them. */
static const struct escape in_xml[] = { { "<", "&lt;" },
					{ ">", "&gt;" },
					{ "&", "&amp;" },
					{ "\"", "&quot;" },
					{ "\n", "&#10;" },
					{ "\xef\xbf\xbe", "\\ufffe" },
					{ "\xef\xbf\xbf", "\\uffff" },
					{ 0 } };

/* In TAP a bare # would start a directive, and a case named "x # SKIP" would hide its failure. */
static const struct escape in_tap[] = { { "#", "\\#" }, { "\\", "\\\\" }, { 0 } };

static void put_comment(struct buffer *out, const char *text)
{
	SCRATCH_POOL(scratch, out->pool);
	string_vec lines = text_split(scratch, text, '\n');
	if (text_equal(*vec_last(&lines), "")) /* nothing follows the last newline */
		lines.n--;
	vec_each (line, &lines) {
		buffer_put(out, "#   ");
		text_put_line(out, *line);
	}
}

static void put_tap(struct buffer *tap, size_t number, const struct verdict *verdict)
{
	bool ok = verdict->kind == VERDICT_PASSED || verdict->kind == VERDICT_SKIPPED;
	buffer_printf(tap, "%s %zu - ", ok ? "ok" : "not ok", number);
	put_escaped(tap, verdict->path, in_tap);
	if (verdict->name) {
		buffer_put(tap, ": ");
		put_escaped(tap, verdict->name, in_tap);
	}
	if (verdict->kind == VERDICT_SKIPPED) {
		buffer_put(tap, " # SKIP ");
		text_put_printable(tap, verdict->details);
	}
	if (verdict->kind == VERDICT_KNOWN_FAULT)
		buffer_put(tap, " # TODO known fault of perf");
	buffer_put_char(tap, '\n');
	if (verdict->kind != VERDICT_SKIPPED)
		put_comment(tap, verdict->details);
}

static void put_junit_case(struct buffer *xml, const struct verdict *verdict)
{
	static const char *const elements[N_VERDICT_KINDS] = {
		[VERDICT_FAILED] = "failure",
		[VERDICT_SKIPPED] = "skipped",
		[VERDICT_KNOWN_FAULT] = "skipped",
		[VERDICT_BROKEN] = "error",
	};
	const char *element = elements[verdict->kind];
	buffer_put(xml, "    <testcase classname=\"");
	put_escaped(xml, verdict->path, in_xml);
	buffer_put(xml, "\" name=\"");
	put_escaped(xml, verdict->name ?: "the fixture loads", in_xml);
	if (!element) {
		buffer_put(xml, "\"/>\n");
		return;
	}
	buffer_printf(xml, "\"><%s message=\"", element);
	put_escaped(xml, verdict->details, in_xml);
	buffer_put(xml, "\">"); /* GitLab shows only the element's text */
	put_escaped(xml, verdict->details, in_xml);
	buffer_printf(xml, "</%s></testcase>\n", element);
}

struct check_log check_log_new(struct pool *pool)
{
	return (struct check_log){ .junit_cases.pool = pool };
}

void check_log_add(struct check_log *log, const struct verdict *verdict, struct buffer *tap)
{
	log->counts[verdict->kind]++;
	put_tap(tap, ++log->n, verdict);
	put_junit_case(&log->junit_cases, verdict);
}

void check_log_end_tap(const struct check_log *log, struct buffer *tap)
{
	buffer_printf(tap, "1..%zu\n# %zu passed, %zu failed, %zu skipped", log->n, log->counts[VERDICT_PASSED],
		      log->counts[VERDICT_FAILED] + log->counts[VERDICT_BROKEN], log->counts[VERDICT_SKIPPED]);
	if (log->counts[VERDICT_KNOWN_FAULT])
		buffer_printf(tap, ", %zu with a known fault", log->counts[VERDICT_KNOWN_FAULT]);
	buffer_put_char(tap, '\n');
}

void check_log_put_junit(struct check_log *log, struct buffer *xml)
{
	buffer_printf(
		xml,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"pmulab check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n"
		"%s  </testsuite>\n</testsuites>\n",
		log->n, log->counts[VERDICT_FAILED], log->counts[VERDICT_BROKEN],
		log->counts[VERDICT_SKIPPED] + log->counts[VERDICT_KNOWN_FAULT], buffer_text(&log->junit_cases));
}
