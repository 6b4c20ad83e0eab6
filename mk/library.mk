# libpmulab, shared and static. Both hold only what src/api needs, and export only pmulab_*.

SONAME := libpmulab.so.1
SHARED_LIBRARY := $(BUILD)/$(SONAME)
STATIC_LIBRARY := $(BUILD)/libpmulab.a
API_OBJECTS := $(call objects_of,$(API_SOURCES))
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

PACKAGES += g++ pkgconf python3

all: $(SHARED_LIBRARY) $(BUILD)/libpmulab.so $(STATIC_LIBRARY) $(BUILD)/pmulab-uninstalled.pc

# It is never unloaded, since threads and forks call back into it.
$(SHARED_LIBRARY): $(API_OBJECTS) $(CORE) src/api/libpmulab.map
	@$(call progress,LD $@)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,nodelete,--version-script=src/api/libpmulab.map \
		-o $@ $(API_OBJECTS) $(CORE) $(LIBRARIES) $(LDLIBS)

$(BUILD)/libpmulab.so: | $(SHARED_LIBRARY)
	@ln -sf $(SONAME) $@

# One object, so that our internal names can be made local and cannot clash with a program's.
$(STATIC_LIBRARY): $(API_OBJECTS) $(CORE)
	@$(call progress,AR $@)
	@$(CC) -r -nostdlib -o $(BUILD)/libpmulab.o $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='pmulab_*' $(BUILD)/libpmulab.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/libpmulab.o

# sed's arguments for pmulab.pc, with the prefix and the libraries' folder.
fill_in_pc = -e 's|@PREFIX@|$(1)|' -e 's|@LIBDIR@|$(2)|' -e 's|@VERSION@|$(VERSION)|'

# With the build folder in PKG_CONFIG_PATH, programs use the library where it is.
$(BUILD)/pmulab-uninstalled.pc: packaging/pmulab.pc.in src/cli/perf.c
	@mkdir -p $(@D)
	@sed $(call fill_in_pc,$(CURDIR),$(abspath $(BUILD))) -e '/^Libs:/s|$$| -Wl,-rpath,$${libdir}|' $< >$@

# The tests' program with regions takes our flags, so that the sanitizers and the coverage see the library.
REGION_SCRIPT := $(BUILD)/tests/api/script

$(REGION_SCRIPT): %: %.o $(SHARED_LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -Wl,-rpath,'$$ORIGIN/../..' $(LDLIBS)

$(patsubst %.c,$(BUILD)/%,$(wildcard tests/api/*_test.c)): $(API_OBJECTS) | $(REGION_SCRIPT)

API_FAULTS := $(BUILD)/tests/api/faults_test

$(API_FAULTS): $(call objects_of,$(wildcard tests/faults/inject*.c))
$(API_FAULTS): private LDLIBS += $(patsubst %,-Wl$(comma)--wrap=%,$(filter-out main,$(FAULTS_WRAPPED)))

faults: library-faults
sanitize: sanitize-threads

.PHONY: library-faults sanitize-threads thread-tests
library-faults: $(API_FAULTS)
	@FAULTS_EVERY_CALL=1 $<

# Only the library has threads. ThreadSanitizer needs its own malloc, which the fault sweep replaces, and addresses that
# are not randomised.
sanitize-threads:
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/thread-sanitized CC=gcc CFLAGS='-O1 -g1 -fsanitize=thread' thread-tests

thread-tests: $(BUILD)/tests/api/regions_test $(BUILD)/tests/api/sets_test
	@for test in $^; do setarch -R $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; grep PASSED $$test.log; done
