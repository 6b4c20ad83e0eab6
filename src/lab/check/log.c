/* Verdicts as TAP and as JUnit's XML. */
#include "lab/check/check.h"

/* Appends text that is safe for a terminal, with each of `special` replaced by its entry in `replacements`. */
static void put_escaped(struct buffer *out, const char *text, const char *special, const char *const *replacements)
{
	while (*text) {
		char *run = pool_strndup(out->pool, text, strcspn(text, special));
		text_put_printable(out, run);
		text += strlen(run);
		pool_release(run);
		if (*text)
			buffer_put(out, replacements[strchr(special, *text++) - special]);
	}
}

/* U+FFFE and U+FFFF are good UTF-8, but XML has no way to write them. */
static bool is_noncharacter(const char *text)
{
	return text_after(text, "\xef\xbf\xbe") || text_after(text, "\xef\xbf\xbf");
}

static void put_xml(struct buffer *out, const char *text)
{
	while (*text) {
		const char *end = text;
		while (*end && !is_noncharacter(end))
			end = strchrnul(end + 1, '\xef');
		char *run = pool_strndup(out->pool, text, (size_t)(end - text));
		put_escaped(out, run, "<>&\"\n", (const char *const[]){ "&lt;", "&gt;", "&amp;", "&quot;", "&#10;" });
		pool_release(run);
		if (*end)
			buffer_put(out, end[2] == '\xbe' ? "\\ufffe" : "\\uffff");
		text = *end ? end + 3 : end;
	}
}

/* In TAP a bare # would start a directive, and a case named "x # SKIP" would hide its failure. */
static void put_description(struct buffer *out, const char *text)
{
	put_escaped(out, text, "#\\", (const char *const[]){ "\\#", "\\\\" });
}

static void put_comment(struct buffer *out, const char *lines)
{
	while (*lines) {
		char *line = pool_strndup(out->pool, lines, strcspn(lines, "\n"));
		buffer_put(out, "#   ");
		text_put_line(out, line);
		lines += strlen(line);
		lines += *lines == '\n';
		pool_release(line);
	}
}

static void put_tap(struct buffer *tap, size_t number, const struct verdict *verdict)
{
	bool ok = verdict->kind == VERDICT_PASSED || verdict->kind == VERDICT_SKIPPED;
	buffer_printf(tap, "%s %zu - ", ok ? "ok" : "not ok", number);
	put_description(tap, verdict->path);
	if (verdict->name) {
		buffer_put(tap, ": ");
		put_description(tap, verdict->name);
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
	put_xml(xml, verdict->path);
	buffer_put(xml, "\" name=\"");
	put_xml(xml, verdict->name ?: "the fixture loads");
	if (!element) {
		buffer_put(xml, "\"/>\n");
		return;
	}
	buffer_printf(xml, "\"><%s message=\"", element);
	put_xml(xml, verdict->details);
	buffer_put(xml, "\">"); /* GitLab shows only the element's text */
	put_xml(xml, verdict->details);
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
