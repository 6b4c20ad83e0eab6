# `make bench` times pmulab beside perf 6.12 and a floor; ONLY names parts of it. `make costs` is what CI holds instead.

BENCH_TOOLS := $(patsubst %.c,$(BUILD)/%,$(filter-out %/regions.c,$(wildcard tests/bench/*.c)))

$(BENCH_TOOLS): $(BUILD)/%: %.c
	@mkdir -p $(@D)
	@$(call progress,CC $<)
	@$(CC) $(LANGUAGE) -Wall -Wextra -O2 -o $@ $<

# clang-tidy needs its header.
CHECK_PACKAGES += libpapi-dev

.PHONY: bench bench-regions costs
bench: export PERF_6_12 = $(PEER_CACHE)/perf-6.12
bench: export PMULAB_TABLES = $(PEER_CACHE)/linux-source-6.12/tools/perf/pmu-events/arch
bench: all peer $(BENCH_TOOLS) $(BUILD)/tests/real/programs/churn
	@scripts/install-packages.sh strace
	@tests/bench/bench.sh $(BUILD) $(ONLY)
	@[ -n '$(ONLY)' ] || $(MAKE) --no-print-directory bench-regions

bench-regions: all
	@scripts/install-packages.sh libpapi-dev
	@mkdir -p $(BUILD)/tests/bench
	@$(CC) $(LANGUAGE) -Wall -O2 -o $(BUILD)/tests/bench/regions tests/bench/regions.c $(SHARED_LIBRARY) -lpapi \
		-Wl,-rpath,'$$ORIGIN/../..'
	@tests/bench/regions.sh $(BUILD)

costs: all
	@tests/bench/costs.sh $(BUILD)
