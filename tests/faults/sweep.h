/* sweep.h: fails the first call of one kind, then the second, and so on, once and for good. */
#pragma once

#include "faults/trial.h"

/* Fails the test with the first few trials that crash, hang or are judged wrong. */
void sweep(const struct scenario *scenario, enum fault_kind kind);
