/* export.h: the means of the commands that were run, for the services that track benchmarks. Pure. */
#pragma once

#include "base/notes.h"
#include "tool/compare/comparison.h"

/* Bencher Metric Format. A name that is too long for Bencher is left out, with a note. */
void export_put_bencher(const struct comparison *comparison, struct notes *notes, struct buffer *out);
/* The format of github-action-benchmark's customSmallerIsBetter and customBiggerIsBetter. */
void export_put_github(const struct comparison *comparison, struct buffer *out);
