#include "lab/capture/internal.h"

#include "backend/fake/fixture/fixture.h"
#include "backend/fake/fixture/write/draft.h"

static void put_fixture(struct buffer *out, const char *about, const struct machine_draft *machine,
			const pmu_drafts *pmus, time_t date)
{
	struct yaml_writer yaml = { .out = out };
	struct tm parts;
	char text[sizeof "-2147483648-12-31 23:59:59"];
	strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&date, &parts));
	yaml_u64(&yaml, "pmulab", 1);
	yaml_text(&yaml, "about", about);
	if (machine)
		draft_open_machine(&yaml, machine, YAML_BLOCK);
	else
		yaml_open_map(&yaml, "machine", YAML_BLOCK);
	yaml_text(&yaml, "date", text);
	yaml_close(&yaml);
	if (machine)
		draft_write_pmus(&yaml, pmus);
}

/* The log gets every file that reads otherwise on the fake. So a machine that no fixture describes still replays. */
struct backend *capture_head_put_machine(struct buffer *out, struct backend *backend, const char *about)
{
	struct pool *pool = out->pool, *scratch = pool_new(pool);
	struct notes ignored_notes = { .pool = scratch };
	struct machine_draft machine;
	pmu_drafts pmus = { 0 };
	struct error unused;
	const struct fixture *twin = NULL;
	size_t start = out->length;
	bool surveyed = survey_machine(scratch, backend, &machine, &unused);
	if (surveyed && !survey_pmus(scratch, backend, &machine, &pmus, &ignored_notes, &unused))
		pmus.n = 0;
	for (int attempt = 0; !twin; attempt++) {
		out->length = start;
		pmus.n = attempt ? 0 : pmus.n;
		put_fixture(out, about, surveyed && attempt < 2 ? &machine : NULL, &pmus,
			    attempt < 3 ? processes_call(backend, date) : 0);
		twin = fixture_parse(pool, "the capture", out->data + start, out->length - start, &unused);
	}
	pool_free(scratch);
	return fake_backend_new(pool, twin->model);
}

void capture_head_put_metrics(struct buffer *out, const metric_definitions *metrics)
{
	if (!metrics->n)
		return;
	struct yaml_writer yaml = { .out = out };
	struct map names = { .pool = pool_new(out->pool) };
	yaml_open_list(&yaml, "metrics", YAML_BLOCK);
	vec_each (metric, metrics) {
		if (!map_add_text(&names, metric->name))
			continue; /* the first definition is the one in use */
		yaml_open_map(&yaml, NULL, YAML_BLOCK);
		yaml_text(&yaml, "name", metric->name);
		yaml_text(&yaml, "expr", metric->expression);
		yaml_text(&yaml, "unit", metric->unit);
		yaml_text(&yaml, "group", metric->groups);
		yaml_text(&yaml, "threshold", metric->threshold);
		if (metric->scale != 0)
			yaml_printf(&yaml, "scale", "%.17g", metric->scale);
		if (metric->decimals)
			yaml_printf(&yaml, "decimals", "%d", metric->decimals);
		yaml_close(&yaml);
	}
	yaml_close(&yaml);
	pool_free(names.pool);
}
