#include "base/text.h"
#include "output/page/document.h"
#include "output/page/view.h"

/* Each uses only those before it. */
EMBED(page_script,
      PAGE_FILE("script/common.js") PAGE_FILE("script/data.js") PAGE_FILE("script/chart.js") PAGE_FILE("script/tree.js")
	      PAGE_FILE("script/map.js") PAGE_FILE("script/time.js") PAGE_FILE("script/main.js"));

static void add_view(struct html_page *page, enum html_target target, const struct aggregation *asked,
		     enum aggr_mode kind)
{
	struct pool *pool = page->tracks.pool;
	struct page_view *view = view_new(&page->tracks, kind, target == HTML_TASKS);
	view->asked = kind == asked->kind;
	vec_add(pool, &page->views, view);
	/* All views merge the same PMUs, so that they have the same events and metrics. */
	struct aggregation aggregation = {
		.kind = kind,
		.cache_level = asked->cache_level,
		.hybrid_merge = asked->hybrid_merge,
		.pmu_rows = asked->kind == AGGR_CPU ? PMUS_APART : PMUS_MERGED,
		.with_geometry = target == HTML_CPUS,
		.no_scale = asked->no_scale,
	};
	vec_add(pool, &page->sinks, pool_make(pool, (struct view){ aggregation, &view->sink }));
}

static bool has_view(enum html_target target, enum aggr_mode asked, enum aggr_mode kind)
{
	/* Each root port has events of its own, which cannot be added up. */
	if (kind == asked || asked == AGGR_PORT)
		return kind == asked;
	return kind == AGGR_GLOBAL || (kind == AGGR_SOCKET && target == HTML_CPUS) ||
	       (kind == AGGR_CPU && target != HTML_TASKS);
}

struct html_page *html_new(struct pool *pool, enum html_target target, const struct aggregation *asked)
{
	struct html_page *page = pool_one(pool, struct html_page);
	page->unscaled = asked->no_scale;
	page->tracks = (struct track_list){ pool, .by_key.pool = pool, .metrics_by_name.pool = pool };
	for (enum aggr_mode kind = AGGR_GLOBAL; kind < N_AGGR_MODES; kind++)
		if (has_view(target, asked->kind, kind))
			add_view(page, target, asked, kind);
	return page;
}

const view_list *html_views(const struct html_page *page)
{
	return &page->sinks;
}

bool html_has_counts(const struct html_page *page)
{
	return page->views.at[0]->target_name;
}

/* With one socket, a view by socket would only repeat the totals. */
static bool repeats_totals(const struct page_view *view)
{
	return view->kind == AGGR_SOCKET && !view->asked &&
	       vec_all(unit, &view->units, unit->socket == view->units.at[0].socket);
}

static string_vec facts_of(struct pool *pool, const struct page_view *view)
{
	string_vec facts = { 0 };
	uintmax_t intervals = view->timeline.n_intervals;
	vec_add(pool, &facts,
		pool_printf(pool, "%.9g second%s", (double)view->span_ns / NS_PER_SECOND,
			    view->span_ns == NS_PER_SECOND ? "" : "s"));
	if (intervals)
		vec_add(pool, &facts, pool_printf(pool, "%ju interval%s", intervals, intervals == 1 ? "" : "s"));
	if (view->runs > 1)
		vec_add(pool, &facts, pool_printf(pool, "mean of %u runs", view->runs));
	return facts;
}

static void put_notes(const struct html_page *page, const struct html_about *about, struct buffer *out)
{
	struct pool *pool = page->tracks.pool;
	string_vec notes = { 0 };
	vec_append(pool, &notes, &about->notes);
	if (page->tracks.overflowed)
		vec_add(pool, &notes,
			pool_printf(pool, "Only the first %d events and metrics are on this page.", MOST_TRACKS));
	vec_each (view, &page->views)
		if ((*view)->overflowed)
			vec_add(pool, &notes,
				pool_printf(pool, "By %s, only the first %d rows of each event are on this page.",
					    (*view)->kind ? aggr_specs[(*view)->kind].name : "cgroup or region",
					    MOST_UNITS));
	document_put_notes(&notes, out);
}

void html_render(struct html_page *page, const struct html_about *about, struct buffer *out)
{
	struct pool *pool = page->tracks.pool;
	const struct page_view *whole = page->views.at[0];
	string_vec facts = facts_of(pool, whole);
	vec_filter(view, &page->views, !repeats_totals(*view));
	document_begin(text_concat(pool, "Counts for ", whole->target_name ?: "a run that gave none"), &facts, about,
		       out);
	buffer_put(out, "<section id=\"regions\" hidden><h2>Regions</h2></section>\n"
			"<section id=\"totals\">\n<h2>Totals</h2>\n<div class=\"card totals\">\n");
	page_put_totals(page, out);
	buffer_put(out, "</div>\n");
	put_notes(page, about, out);
	buffer_put(out, "</section>\n"
			"<section id=\"topdown\" hidden><h2>Top-down</h2></section>\n"
			"<section id=\"map\" hidden><h2>By CPU</h2></section>\n"
			"<section id=\"time\" hidden><h2>Over time</h2></section>\n"
			"<noscript><p>The heat map, the trees and the charts need JavaScript.</p></noscript>\n"
			"<template id=\"chart\"><svg role=\"img\"></svg></template>\n"
			"<script type=\"application/json\" id=\"data\">");
	page_put_data(page, out);
	buffer_printf(out, "</script>\n<script>\n%s</script>\n", page_script);
	document_end(out);
}
