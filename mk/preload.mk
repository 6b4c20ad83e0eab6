# The library that `pmulab exec` loads into other programs, for the virtual clock and for speed.

PRELOAD := $(BUILD)/libpmulab-preload.so
PRELOAD_OBJECTS := $(patsubst %.c,$(BUILD)/pic/%.o,$(filter backend/fake/preload/%,$(SOURCES)))

# A sanitizer's runtime cannot be loaded into a program that was built without it. Link-time optimisation would
# confuse an entry point with libc's function of the same name.
unsanitized = $(filter-out -fsanitize%,$(1)) -fno-lto

all: $(PRELOAD)

$(PRELOAD): $(PRELOAD_OBJECTS)
	@$(call progress,LD $@)
	@$(CC) $(call unsanitized,$(CFLAGS) $(LDFLAGS)) -shared -Wl,-z,defs,--exclude-libs,ALL \
		-Wl,--version-script=backend/fake/preload/hidden.map -o $@ $^ $(LDLIBS)

$(BUILD)/pic/%.o: %.c
	@mkdir -p $(@D)
	@$(call progress,CC $< (for the library))
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(call unsanitized,$(CFLAGS)) -fPIC -fvisibility=hidden \
		$(PLAIN_LIBC) -MMD -MP -c -o $@ $<

# With these, libc's headers rename or define the very functions that the entry points replace.
$(BUILD)/pic/backend/fake/preload/libc_%.o: PLAIN_LIBC := -Wp,-U_FORTIFY_SOURCE,-U_FILE_OFFSET_BITS,-U_TIME_BITS

-include $(patsubst %.o,%.d,$(PRELOAD_OBJECTS))

CONFORMANCE_PACKAGES += papi-tools hwloc-nox curl

# The programs that the tests put on a fixture. They stand for other people's, so no flags of ours go into them.
CLIENTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/differential/clients/*.c))

$(CLIENTS): $(BUILD)/%: %.c tests/differential/clients/probe.h
	@mkdir -p $(@D)
	@$(call progress,CC $<)
	@$(CC) $(LANGUAGE) -Wall -Wextra -O1 -pthread $(if $(filter %/static,$@),-static) -o $@ $<

$(patsubst %.c,$(BUILD)/%,$(wildcard tests/differential/*_test.c)): | $(CLIENTS) $(PRELOAD) $(PROGRAM)
