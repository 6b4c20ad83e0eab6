/* parts.h: the parts of the page. Private to it. */
#pragma once

#include "output/html.h"
#include "output/page/tally.h"

/* Appends a user's text as the text of an element. */
void page_put_text(struct buffer *out, const char *text);
/* Appends the tables of totals, which need no script. */
void page_put_totals(const struct tally *tally, const struct html_about *about, struct buffer *out);
/* Appends the JSON that page.js draws: time lines from `tally`, and the heat map from `places`. */
void page_put_data(const struct tally *tally, const struct tally *aggrs, const struct html_about *about,
		   struct buffer *out);
