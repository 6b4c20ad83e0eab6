# `make bench` times pmulab beside perf 6.12 and a floor; ONLY names parts of it. `make costs` is what CI holds instead.

BENCH_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(BENCH_TOOLS): $(BUILD)/%: %.c
	@mkdir -p $(@D)
	@$(call progress,CC $<)
	@$(CC) $(LANGUAGE) -Wall -Wextra -O2 -o $@ $<

.PHONY: bench costs
bench: export PERF_6_12 = $(PEER_CACHE)/perf-6.12
bench: export PMULAB_TABLES = $(PEER_CACHE)/linux-source-6.12/tools/perf/pmu-events/arch
bench: all peer $(BENCH_TOOLS) $(BUILD)/tests/real/programs/churn
	@scripts/install-packages.sh strace
	@tests/bench/bench.sh $(BUILD) $(ONLY)

costs: all
	@tests/bench/costs.sh $(BUILD)
