# Each tests/*/NAME_test.c is one cmocka program, run from the top folder.

TEST_SOURCES := $(call files_in,tests,*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(TEST_SOURCES)))
TEST_SUPPORT := $(BUILD)/tests/libsupport.a

$(BUILD)/tests/%.o: LANGUAGE += -Itests -DBUILD_FOLDER='"$(BUILD)"'
$(BUILD)/tests/%.o: WARNINGS := -Wall -Wextra -Wno-missing-field-initializers

$(TEST_SUPPORT): $(call objects_of,$(filter tests/support/%,$(TEST_SOURCES)))
	@rm -f $@
	@$(AR) rcs $@ $^

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(CORE)
	@$(call progress,LD $@)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(TEST_SUPPORT) $(CORE) -lcmocka $(LIBRARIES) $(LDLIBS)

# These need what `make test` does not: the peer, or a virtual machine.
OWN_TESTS := $(filter-out $(BUILD)/tests/conformance/% $(BUILD)/tests/vm/%,$(TEST_PROGRAMS))
$(TEST_PROGRAMS): | all

.PHONY: test test-programs
test-programs: $(OWN_TESTS)

test: all test-programs
	@scripts/run-tests.sh $(PROGRAM) $(OWN_TESTS)

# What the tests on the real kernel measure. They take none of our flags: a sanitizer would add page faults.
WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/real/programs/*.c))

$(WORKLOADS): $(BUILD)/%: %.c
	@mkdir -p $(@D)
	@$(call progress,CC $<)
	@$(CC) $(LANGUAGE) -O1 -pthread -o $@ $<

$(filter $(BUILD)/tests/real/%,$(TEST_PROGRAMS)): | $(WORKLOADS)
