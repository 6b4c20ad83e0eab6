/* separators.h: decides whether 1,234 is a thousand or one and a bit. */
#pragma once

#include "lab/import/pasted/pasted.h"

/* Goes by the user's word, the report's other numbers, then the other reports. Where nothing settles it, a count that
 * has to be whole is read so, with a note, and any other is an error. */
bool separators_settle(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		       struct error *err);
