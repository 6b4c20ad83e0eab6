/* unwrap.h: joins the pieces of lines that a mail program or a narrow terminal has wrapped. */
#pragma once

#include "lab/import/pasted/lines.h"

/* A joined line keeps the number of its first piece. */
void lines_unwrap(struct pool *pool, pasted_lines *lines);
