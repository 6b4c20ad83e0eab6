#include "base/text.h"
#include "output/page/parts.h"

/* Declares `name` as the text of a file, which mk/reports.mk makes this object depend on. */
#define EMBED(name, path)                                                                 \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" \
		".incbin \"" path "\"\n.byte 0\n.popsection");                            \
	extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */

EMBED(page_style, "src/output/page/page.css");
EMBED(page_script, "src/output/page/page.js");

struct html_page {
	struct tally rows, cpus;
};

struct html_page *html_new(struct pool *pool)
{
	struct html_page *page = pool_one(pool, struct html_page);
	tally_start(&page->rows, pool);
	tally_start(&page->cpus, pool);
	return page;
}

void html_add_report(struct html_page *page, const struct report *report)
{
	tally_add(&page->rows, report);
}

void html_add_cpu_report(struct html_page *page, const struct report *report)
{
	tally_add(&page->cpus, report);
}

void page_put_text(struct buffer *out, const char *text)
{
	struct buffer printable = { .pool = out->pool };
	text_put_printable(&printable, text);
	for (const char *c = buffer_text(&printable); *c; c++) {
		if (strchr("&<>\"", *c))
			buffer_put(out, *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&quot;");
		else
			buffer_put_char(out, *c);
	}
	pool_release(printable.data);
}

/* Appends nothing if `text` is NULL. */
static void put_between(struct buffer *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	buffer_put(out, before);
	page_put_text(out, text);
	buffer_put(out, after);
}

static void put_head(const char *subject, struct buffer *out)
{
	buffer_put(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
			"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
			"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
			"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	put_between(out, "<title>Counts for ", subject, " - pmulab</title>\n");
	buffer_printf(out, "<style>\n%s</style>\n</head>\n", page_style);
}

static void put_header(const struct tally *tally, const char *subject, const struct html_about *about,
		       struct buffer *out)
{
	put_between(out, "<header>\n<h1>Counts for ", subject, "</h1>\n");
	buffer_printf(out, "<p class=\"facts\"><span>%.9g seconds</span>", (double)tally->span_ns / NS_PER_SECOND);
	uint64_t intervals = tally->timeline.n_intervals;
	if (intervals)
		buffer_printf(out, " <span>%ju interval%s</span>", (uintmax_t)intervals, intervals == 1 ? "" : "s");
	if (tally->runs > 1)
		buffer_printf(out, " <span>mean of %u runs</span>", tally->runs);
	put_between(out, " <span class=\"tag source\">replayed from ", about->source, "</span>");
	buffer_put(out, "</p>\n");
	put_between(out, "<code>", about->command, "</code>\n");
	buffer_put(out, "</header>\n");
}

static void put_notes(const struct tally *tally, const struct html_about *about, struct buffer *out)
{
	if (!about->n_notes && !tally->overflowed)
		return;
	buffer_put(out, "<ul class=\"notes\">\n");
	for (size_t i = 0; i < about->n_notes; i++)
		put_between(out, "<li>", about->notes[i], "</li>\n");
	if (tally->overflowed)
		buffer_printf(out, "<li>Only the first %d events and metrics are on this page.</li>\n", MOST_TRACKS);
	buffer_put(out, "</ul>\n");
}

void html_render(const struct html_page *page, const struct html_about *about, struct buffer *out)
{
	const struct tally *rows = &page->rows;
	const char *subject = rows->subject ? rows->subject : "a run that gave none";
	put_head(subject, out);
	buffer_put(out, "<body>\n");
	put_header(rows, subject, about, out);
	buffer_put(out, "<section id=\"totals\">\n<h2>Totals</h2>\n<div class=\"card scroll\">\n");
	page_put_totals(rows, about, out);
	buffer_put(out, "</div>\n");
	put_notes(rows, about, out);
	buffer_put(out, "</section>\n"
			"<section id=\"heat\"><h2>By place</h2></section>\n"
			"<section id=\"time\"><h2>Over time</h2></section>\n"
			"<noscript><p>The heat map and the time lines need JavaScript.</p></noscript>\n"
			"<template id=\"chart\"><svg role=\"img\"></svg></template>\n"
			"<script type=\"application/json\" id=\"data\">");
	page_put_data(rows, page->cpus.n_reports ? &page->cpus : rows, about, out);
	buffer_printf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
