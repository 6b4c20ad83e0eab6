/* parts.h: the parts of the page of counts. Private to it. */
#pragma once

#include "output/html.h"
#include "output/page/view.h"

struct html_page {
	struct track_list tracks;
	VEC(struct page_view *) views; /* from the coarsest to the finest */
	view_list sinks;
	bool unscaled; /* --no-scale */
};

/* Appends the table of totals, which needs no script. */
void page_put_totals(const struct html_page *page, struct buffer *out);
/* Appends the JSON that script/data.js reads. */
void page_put_data(struct html_page *page, struct buffer *out);
