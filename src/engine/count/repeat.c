#include "engine/count/repeat.h"

#include <math.h>

void spread_add(struct spread *spread, double sample)
{
	double distance = sample - spread->mean;
	spread->mean += distance / ++spread->n;
	spread->squares += distance * (sample - spread->mean);
}

double spread_error(const struct spread *spread)
{
	return spread->n < 2 ? 0 : sqrt(spread->squares / (spread->n - 1) / spread->n);
}

double spread_percent(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * spread_error(spread) / spread->mean : 0;
}

struct repeat repeat_after_idle_runs(uint32_t runs)
{
	return (struct repeat){ .spread.n = runs };
}

void repeat_add(struct repeat *repeat, const struct tally *run)
{
	if (!run->states)
		return;
	repeat->states |= STATE_BIT(run->total.state);
	repeat->partial |= run->total.partial;
	if (run->total.state <= COUNT_IDLE) {
		repeat->sum += run->total.value;
		spread_add(&repeat->spread, (double)run->total.value);
	}
}

void repeat_put_mean(const struct repeat *repeat, struct tally *last_run)
{
	last_run->states = repeat->states;
	last_run->total.value = repeat->spread.n ? repeat->sum / repeat->spread.n : 0;
	last_run->total.partial = repeat->partial;
	tally_settle(last_run, UNKNOWN_LEAVES_PARTIAL);
}
