#include "output/page/document.h"

#include "base/text.h"
#include "output/width.h"

EMBED(page_style, PAGE_FILE("page.css"));

void document_put_text(struct buffer *out, const char *text)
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

void document_put_between(struct buffer *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	buffer_put(out, before);
	document_put_text(out, text);
	buffer_put(out, after);
}

void document_group_digits(struct buffer *out, size_t start)
{
	static const struct number_style style = { ".", ",", "\3" };
	SCRATCH_POOL(scratch, out->pool);
	width_localize(out, start, &style, true, &(struct buffer){ scratch });
}

static void put_date(time_t date, struct buffer *out)
{
	struct tm parts;
	char text[64];
	if (date && gmtime_r(&date, &parts) && strftime(text, sizeof text, "%F %T UTC", &parts))
		buffer_printf(out, "<time>%s</time>", text);
}

void document_begin(const char *title, const string_vec *facts, const struct html_about *about, struct buffer *out)
{
	buffer_put(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
			"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
			"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
			"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	document_put_between(out, "<title>", title, " - pmulab</title>\n");
	buffer_printf(out, "<style>\n%s</style>\n</head>\n<body>\n", page_style);
	document_put_between(out, "<header>\n<h1>", title, "</h1>\n<p class=\"facts\">");
	put_date(about->date, out);
	vec_each (fact, facts)
		document_put_between(out, " <span>", *fact, "</span>");
	document_put_between(out, " <span class=\"tag source\">replayed from ", about->source, "</span>");
	buffer_put(out, "</p>\n");
	document_put_between(out, "<code>", about->command, "</code>\n");
	buffer_put(out, "</header>\n");
}

void document_put_notes(const string_vec *notes, struct buffer *out)
{
	if (!notes->n)
		return;
	buffer_put(out, "<ul class=\"notes\">\n");
	vec_each (note, notes)
		document_put_between(out, "<li>", *note, "</li>\n");
	buffer_put(out, "</ul>\n");
}

void document_end(struct buffer *out)
{
	buffer_put(out, "</body>\n</html>\n");
}
