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
	exports->date = processes_call(job->machine->backend, date);
	request->summary = true;
	vec_append(pool, &request->views, html_views(exports->page));
}

bool exports_close(struct exports *exports, const struct fixture *fixture, struct error *err)
{
	return !exports->page || exports_write_page(exports->invocation->pool, exports->page,
						    exports_about(exports->invocation, fixture, exports->date),
						    exports->settings->html, err);
}

struct html_about exports_about(const struct invocation *invocation, const struct fixture *fixture, time_t date)
{
	struct pool *pool = invocation->pool;
	const char *command =
		text_concat(pool, "pmulab ", words_quote(pool, invocation->words.at, invocation->words.n));
	const char *source =
		fixture ? text_concat(pool, fixture->log ? "the capture " : "the fixture ", fixture->path) : NULL;
	return (struct html_about){ command, source, date, invocation->notes.lines };
}

bool exports_write_page(struct pool *pool, struct html_page *page, struct html_about about, const char *path,
			struct error *err)
{
	struct buffer text = { .pool = pool };
	if (!html_has_counts(page))
		return true;
	html_render(page, &about, &text);
	return file_replace(path, text.data, text.length, err);
}
