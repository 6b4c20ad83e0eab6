# `make fuzz` runs libFuzzer, with the sanitizers, on every parser for FUZZ_SECONDS of CPU time. ONLY='events tables'
# chooses. Mend what it finds, then put the input in tests/fuzz/found/TARGET/, which `make test` replays.

FUZZ_SECONDS ?= 600
FUZZ_PACKAGES := clang libclang-rt-dev
FUZZ_TARGETS := $(call objects_of,tests/fuzz/targets.c tests/fuzz/seeds.c)

$(BUILD)/tests/fuzz/replay_test $(BUILD)/tests/fuzz/property_test: $(FUZZ_TARGETS)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/libfuzzer.o $(FUZZ_TARGETS) $(CORE)
	@$(call progress,LD $@)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

.PHONY: fuzz
fuzz:
	@scripts/install-packages.sh $(FUZZ_PACKAGES)
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(BUILD)/fuzz/fuzzer
	@tests/fuzz/run.sh $(BUILD)/fuzz/fuzzer $(BUILD)/fuzz/runs $(FUZZ_SECONDS) $(ONLY)
