/* replay.h: runs stat on a fixture within this process. Whatever its arguments say, it runs no program, and touches no
 * file or descriptor, since they may be a stranger's. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "base/map.h"
#include "lab/replay/result.h"
#include "output/writer.h"

struct replay_request {
	const struct fixture *fixture;
	string_vec args;          /* what follows `pmulab stat` */
	string_vec table_folders; /* may be empty */
	struct number_style numbers;
	struct report_sink *also; /* gets each report too; or NULL */
	const struct map *stamps; /* of the intervals to keep in the result; NULL keeps all */
};

/* A run that fails is a result like any other. False only if the arguments reach outside the fixture, or the run passes
 * a limit. */
bool replay(struct pool *pool, const struct replay_request *request, struct result *result, struct error *err);
