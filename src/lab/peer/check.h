/* check.h: judges a real perf by a fixture's case. */
#pragma once

#include "lab/check/check.h"
#include "lab/peer/peer.h"

/* The remark of the case's `perf` key that is about this perf, or NULL. Any is, if its version is not known. */
const char *peer_known_fault(const struct peer *peer, const struct fixture_case *wanted);

/* As check_case(). perf is judged only by what it prints: not the wording of a message, nor a count's state, nor
 * more decimals than it shows. The failure of a case with such a remark is a known fault. */
struct verdict peer_check_case(struct pool *pool, const struct peer *peer, const struct fixture *fixture,
			       const struct fixture_case *wanted);
