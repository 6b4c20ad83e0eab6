# `make` builds build/pmulab. Each file in mk/ adds the targets of one job.

BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -Isrc
LIBRARIES := -Wl,--gc-sections -lyaml -ljson-c -lm
# Loading the two would be a tenth of the time to count a short command. A distribution sets this to $(LIBRARIES).
PROGRAM_LIBRARIES ?= -Wl,--gc-sections -l:libyaml.a -l:libjson-c.a -lm

files_in = $(sort $(shell find $(wildcard $(1)) -name '$(2)'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))

SOURCES := $(call files_in,src backend,*.c)
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))
CORE_SOURCES := $(filter-out src/cli/% backend/fake/preload/%,$(SOURCES))
PROGRAM := $(BUILD)/pmulab
CORE := $(BUILD)/libpmulab.a

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(PROGRAM) $(BUILD)/machines

# The program finds the ready machines beside itself.
$(BUILD)/machines:
	@mkdir -p $(@D)
	@ln -sfnr fixtures/machines $@

# The kernel maps code in runs of 64 KiB. With what a plain count never needs at the end, it maps half as much.
SELDOM_RUN := backend/fake/% src/lab/% src/list/% src/output/page/% src/perfdata/% src/tables/% \
	src/stat/doctor.c src/stat/explain% src/stat/trail.c src/output/prometheus.c
ALWAYS_RUN := src/lab/capture.c src/lab/capture_playback.c src/lab/own_metrics.c src/tables/folders.c
LINKED_LAST := $(filter-out $(ALWAYS_RUN),$(filter $(SELDOM_RUN),$(CORE_SOURCES)))
LINK_ORDER := $(filter-out $(LINKED_LAST),$(CLI_SOURCES) $(CORE_SOURCES)) $(LINKED_LAST)

$(PROGRAM): $(call objects_of,$(LINK_ORDER))
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROGRAM_LIBRARIES) $(LDLIBS)

$(CORE): $(call objects_of,$(CORE_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) -ffunction-sections $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD) coverage/html coverage/*.info

include $(sort $(wildcard mk/*.mk))
-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES))
