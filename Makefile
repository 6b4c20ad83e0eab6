# `make` builds build/pmulab. Each file in mk/ adds the targets of one job.

BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -Isrc -Iinclude
LIBRARIES := -Wl,--gc-sections -lyaml -ljson-c -lm
# Loading the two would be a tenth of the time to count a short command. A distribution sets this to $(LIBRARIES).
PROGRAM_LIBRARIES ?= -Wl,--gc-sections -l:libyaml.a -l:libjson-c.a -lm

# The build is quiet. `make V=1` names each file that it makes.
progress = $(if $(V),echo '$(1)',:)
files_in = $(sort $(shell find $(wildcard $(1)) -name '$(2)'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))

SOURCES := $(call files_in,src backend,*.c)
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))
API_SOURCES := $(wildcard src/api/*.c)
CORE_SOURCES := $(filter-out $(API_SOURCES) src/cli/% backend/fake/preload/%,$(SOURCES))
PROGRAM := $(BUILD)/pmulab
CORE := $(BUILD)/libcore.a

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(PROGRAM) $(BUILD)/machines

# A build from scratch takes about a minute, so it says that it has begun.
$(call objects_of,$(SOURCES)): | $(BUILD)/started
$(BUILD)/started:
	@mkdir -p $(@D) && touch $@
	@echo 'Compiling $(words $(SOURCES)) files into $(BUILD)'

# The program finds the ready machines beside itself.
$(BUILD)/machines:
	@mkdir -p $(@D)
	@ln -sfnr fixtures/machines $@

$(PROGRAM): $(call objects_of,$(CLI_SOURCES) $(CORE_SOURCES))
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PROGRAM_LIBRARIES) $(LDLIBS)
	@echo 'Built $@'

$(CORE): $(call objects_of,$(CORE_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

# The program and the library share their objects.
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@$(call progress,CC $<)
	@$(CC) $(LANGUAGE) $(WARNINGS) -ffunction-sections -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD) coverage/html coverage/*.info

include $(sort $(wildcard mk/*.mk))
-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES))
