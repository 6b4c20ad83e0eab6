#include "cli/exports.h"

#include "base/file.h"
#include "base/words.h"
#include "output/html.h"
#include "output/prometheus.h"

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct exports *exports = CONTAINER_OF(sink, struct exports, sink);
	exports->has_report = true;
	if (exports->page)
		html_add_report(exports->page, report);
	if (!exports->next->receive(exports->next, report, err))
		return false;
	buffer_clear(&exports->text);
	return !exports->prometheus || !prometheus_put_report(exports->prometheus, report, &exports->text) ||
	       file_replace(exports->settings->prometheus, exports->text.data, exports->text.length, err);
}

static bool receive_by_cpu(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	html_add_cpu_report(CONTAINER_OF(sink, struct exports, cpu_sink)->page, report);
	return true;
}

void exports_open(struct exports *exports, struct invocation *invocation, struct stat_job *job,
		  struct report_sink *next)
{
	struct pool *pool = invocation->pool;
	const struct stat_settings *settings = job->settings;
	struct run_request *request = &job->request;
	*exports =
		(struct exports){ { receive }, { receive_by_cpu }, {}, next, invocation, settings, .text.pool = pool };
	if (settings->prometheus)
		exports->prometheus = prometheus_new(pool);
	if (settings->html) {
		exports->page = html_new(pool);
		request->summary = request->aggregation.with_geometry = true;
		if (request->target.kind == TARGET_CPUS && request->aggregation.kind == AGGR_GLOBAL &&
		    request->runs == 1) {
			struct aggregation by_cpu = { AGGR_CPU, .with_geometry = true,
						      .no_scale = request->aggregation.no_scale };
			exports->by_cpu = (struct view){ by_cpu, &exports->cpu_sink, .skips_intervals = true };
			vec_add(pool, &request->views, &exports->by_cpu);
		}
	}
}

static const char *command_line(struct pool *pool, const struct arguments *arguments)
{
	string_vec words = text_split(pool, "pmulab stat", ' ');
	vec_each (use, &arguments->uses)
		option_put_words(pool, use, &words);
	vec_each (operand, &arguments->operands)
		vec_add(pool, &words, *operand);
	return words_quote(pool, words.at, words.n);
}

bool exports_close(struct exports *exports, const char *fixture_path, struct error *err)
{
	struct pool *pool = exports->invocation->pool;
	const string_vec *notes = &exports->invocation->notes.lines;
	if (!exports->page || !exports->has_report)
		return true;
	struct html_about about = {
		.command = command_line(pool, &exports->settings->arguments),
		.source = fixture_path ? pool_printf(pool, "the fixture %s", fixture_path) : NULL,
		.notes = notes->at,
		.n_notes = notes->n,
		.unscaled = !exports->settings->scale,
	};
	buffer_clear(&exports->text);
	html_render(exports->page, &about, &exports->text);
	return file_replace(exports->settings->html, exports->text.data, exports->text.length, err);
}
