# The fault sweeps: the whole command line, linked into a test program that can fail its calls.

FAULTS := $(BUILD)/tests/faults/faults_test
FAULTS_WRAPPED := main fake_backend_new real_backend_new write rename isatty regcomp json_tokener_parse_ex

$(FAULTS): $(call objects_of,$(call files_in,tests/faults,*.c) $(CLI_SOURCES)) | $(BUILD)/tests/faults/libpmulab-preload.so
$(FAULTS): private LDLIBS += $(FAULTS_WRAPPED:%=-Wl,--wrap=%)

# The command line looks for it beside the running program.
$(BUILD)/tests/faults/libpmulab-preload.so: | all
	@mkdir -p $(@D)
	@ln -sf ../../$(@F) $@

# Valgrind would otherwise put its malloc in place of the one that fails.
VALGRIND += --soname-synonyms=somalloc=nouserintercepts
# A held workload that is let go exits with a copy of our pools, which is no leak and need not be listed.
VALGRIND += --show-leak-kinds=definite,indirect

.PHONY: faults
faults: $(FAULTS)
	@FAULTS_EVERY_CALL=1 $(FAULTS)
