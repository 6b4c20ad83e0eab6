/* gaps.h: no silent gaps. Each count that is missing, partial or meaningless gets a note with its reason. */
#pragma once

#include "engine/session/counters.h"

/* Adds one note for each cause, naming its events. Returns whether any count was missing or partial. */
bool gaps_explain(struct counters *counters, const unsigned *metric_gaps);
