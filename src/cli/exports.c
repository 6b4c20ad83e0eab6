#include "cli/exports.h"

#include "backend/fake/fixture/fixture.h"
#include "base/file.h"
#include "base/words.h"
#include "output/prometheus.h"

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct exports *exports = CONTAINER_OF(sink, struct exports, sink);
	if (!exports->next->receive(exports->next, report, err))
		return false;
	buffer_clear(&exports->text);
	return !exports->prometheus || !prometheus_put_report(exports->prometheus, report, &exports->text) ||
	       file_replace(exports->settings->prometheus, exports->text.data, exports->text.length, err);
}

void exports_open(struct exports *exports, struct invocation *invocation, struct stat_job *job,
		  struct report_sink *next)
{
	struct pool *pool = invocation->pool;
	const struct stat_settings *settings = job->settings;
	struct run_request *request = &job->request;
	*exports = (struct exports){ { receive }, next, invocation, settings, .text.pool = pool };
	if (settings->prometheus)
		exports->prometheus = prometheus_new(pool);
	if (!settings->html)
		return;
	exports->page =
		html_new(pool, request->target.kind == TARGET_CPUS ? HTML_CPUS : HTML_TASKS, &request->aggregation);
	exports->about = (struct html_about){ .date = processes_call(job->machine->backend, date) };
	request->summary = true;
	vec_append(pool, &request->views, html_views(exports->page));
}

bool exports_close(struct exports *exports, const struct fixture *fixture, struct error *err)
{
	if (!exports->page)
		return true;
	exports->about.source = exports_name_source(exports->invocation->pool, fixture);
	return exports_write_page(exports->invocation, exports->page, exports->about, exports->settings->html, err);
}

const char *exports_name_source(struct pool *pool, const struct fixture *fixture)
{
	return fixture ? text_concat(pool, fixture->log ? "the capture " : "the fixture ", fixture->path) : NULL;
}

void exports_describe(const struct invocation *invocation, struct html_about *about)
{
	const string_vec *words = &invocation->words;
	about->command = text_concat(invocation->pool, "pmulab ", words_quote(invocation->pool, words->at, words->n));
	about->notes = invocation->notes.lines;
}

bool exports_write_page(struct invocation *invocation, struct html_page *page, struct html_about about,
			const char *path, struct error *err)
{
	struct buffer text = { .pool = invocation->pool };
	if (!html_has_counts(page))
		return true;
	exports_describe(invocation, &about);
	html_render(page, &about, &text);
	return file_replace(path, text.data, text.length, err);
}
