# The manual pages and the completions, and `make install`. docs/reference/installing.md tells how to use it.

PREFIX ?= /usr/local
# The program finds its library and machines from its own path, so only these folders may move.
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/pmulab
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
SYSTEMD_UNIT_DIR ?= $(PREFIX)/lib/systemd/system
INSTALL ?= install

PACKAGES += bash-completion zsh mandoc
CONFORMANCE_PACKAGES += git
conformance: $(BUILD)/tests/docs/examples_test

VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' src/cli/perf.c)
# In seconds: that of the last commit, so that two builds of it give the same files.
SOURCE_DATE = $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s))
READY_MACHINES := $(sort $(wildcard fixtures/machines/*.yaml))
READY_NAMES := $(basename $(notdir $(READY_MACHINES)))

# The program that writes out the option tables must run here. A cross build makes it with this machine's compiler.
CC_FOR_BUILD ?= cc
CFLAGS_FOR_BUILD ?= -O1
DESCRIBE_SOURCES := $(wildcard packaging/describe/*.c)
processor_of = $(firstword $(subst -, ,$(shell { $(1) -dumpmachine; } 2>/dev/null)))

$(BUILD)/describe: $(call objects_of,$(DESCRIBE_SOURCES) $(filter-out src/cli/main.c,$(CLI_SOURCES))) $(CORE)
	@$(call progress,LD $@)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

ifeq ($(filter-out $(call processor_of,$(CC)),$(call processor_of,$(CC_FOR_BUILD))),)
DESCRIBE := $(BUILD)/describe
else
DESCRIBE := $(BUILD)/native/describe
$(DESCRIBE): $(BUILD)/describe
	@$(MAKE) --no-print-directory BUILD=$(@D) CC='$(CC_FOR_BUILD)' AR=ar CFLAGS='$(CFLAGS_FOR_BUILD)' \
		CPPFLAGS='$(CPPFLAGS_FOR_BUILD)' LDFLAGS='$(LDFLAGS_FOR_BUILD)' LDLIBS= $@
	@touch $@
endif

-include $(patsubst %.c,$(BUILD)/%.d,$(DESCRIBE_SOURCES))

SHARE := $(BUILD)/share
comma := ,

# Writes the template $<, with the output of the command $(1) in place of its line with @GENERATED@.
define fill_in
@mkdir -p $(@D)
@$(1) >$@.part
@sed -e '/@GENERATED@/{r $@.part' -e 'd;}' -e 's/@VERSION@/$(VERSION)/' -e "s/@DATE@/$$(date -ud @$(SOURCE_DATE) +%F)/" \
	-e 's/@MACHINES@/$(subst -,\\-,$(subst $() ,$(comma) ,$(READY_NAMES)))/' $< >$@
@rm $@.part
endef

$(SHARE)/pmulab.1: packaging/man/pmulab.1.in $(DESCRIBE) fixtures/machines
	$(call fill_in,$(DESCRIBE) man)

$(SHARE)/pmulab-fixture.5: packaging/man/pmulab-fixture.5.in packaging/man/from-markdown.awk docs/reference/fixtures.md src/cli/perf.c
	$(call fill_in,awk -f packaging/man/from-markdown.awk docs/reference/fixtures.md)

$(SHARE)/libpmulab.3: packaging/man/libpmulab.3.in packaging/man/from-markdown.awk docs/reference/library.md src/cli/perf.c
	$(call fill_in,awk -f packaging/man/from-markdown.awk docs/reference/library.md)

$(SHARE)/pmulab.bash: packaging/completions/bash.sh $(DESCRIBE) fixtures/machines
	$(call fill_in,$(DESCRIBE) bash $(READY_NAMES))

$(SHARE)/_pmulab: packaging/completions/zsh.zsh $(DESCRIBE) fixtures/machines
	$(call fill_in,$(DESCRIBE) zsh $(READY_NAMES))

all: $(addprefix $(SHARE)/,pmulab.1 libpmulab.3 pmulab-fixture.5 pmulab.bash _pmulab)

# Calls $(1) with the mode, the source and the destination of each file.
define each_installed_file
$(call $(1),755,$(PROGRAM),$(PREFIX)/bin/pmulab)
$(call $(1),644,$(PRELOAD),$(PREFIX)/lib/pmulab/$(notdir $(PRELOAD)))
$(call $(1),644,include/pmulab.h,$(PREFIX)/include/pmulab.h)
$(call $(1),644,$(SHARED_LIBRARY),$(LIBDIR)/$(SONAME))
$(call $(1),644,$(STATIC_LIBRARY),$(LIBDIR)/libpmulab.a)
$(call $(1),644,packaging/pmulab.pc.in,$(LIBDIR)/pkgconfig/pmulab.pc)
$(foreach file,$(READY_MACHINES),$(call $(1),644,$(file),$(PREFIX)/share/pmulab/machines/$(notdir $(file))))
$(call $(1),644,packaging/fixture.schema.json,$(PREFIX)/share/pmulab/fixture.schema.json)
$(call $(1),644,$(SHARE)/pmulab.1,$(MANDIR)/man1/pmulab.1)
$(call $(1),644,$(SHARE)/libpmulab.3,$(MANDIR)/man3/libpmulab.3)
$(call $(1),644,$(SHARE)/pmulab-fixture.5,$(MANDIR)/man5/pmulab-fixture.5)
$(call $(1),644,$(SHARE)/pmulab.bash,$(BASH_COMPLETION_DIR)/pmulab)
$(call $(1),644,$(SHARE)/_pmulab,$(ZSH_COMPLETION_DIR)/_pmulab)
$(call $(1),644,packaging/systemd/$(UNIT),$(SYSTEMD_UNIT_DIR)/$(UNIT))
$(foreach file,$(DOCUMENTS),$(call $(1),644,$(file),$(DOCDIR)/$(file)))
endef

UNIT := pmulab-prometheus.service
DOCUMENTS = $(wildcard examples/* README.md) $(call files_in,docs,*.md) $(call files_in,docs,*.png) $(call files_in,docs,*.svg)

# The empty line ends a command.
define install_file
@$(INSTALL) -D -m $(1) $(2) '$(DESTDIR)$(3)'

endef

define remove_file
@rm -f '$(DESTDIR)$(3)'

endef

.PHONY: install uninstall fresh-root
install: all
	$(call each_installed_file,install_file)
	@sed -i 's|^ExecStart=pmulab|ExecStart="$(PREFIX)/bin/pmulab"|' '$(DESTDIR)$(SYSTEMD_UNIT_DIR)/$(UNIT)'
	@sed -i $(call fill_in_pc,$(PREFIX),$(LIBDIR)) '$(DESTDIR)$(LIBDIR)/pkgconfig/pmulab.pc'
	@ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpmulab.so'
	@echo 'Installed in $(DESTDIR)$(PREFIX)'

# Our own folders go too, unless they hold something else, such as imported tables.
uninstall:
	$(call each_installed_file,remove_file)
	@rm -f '$(DESTDIR)$(LIBDIR)/libpmulab.so'
	@for folder in '$(DESTDIR)$(PREFIX)/lib/pmulab' '$(DESTDIR)$(PREFIX)/share/pmulab' '$(DESTDIR)$(DOCDIR)'; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

# Downloads a few hundred megabytes, so it is no part of CI.
fresh-root:
	@scripts/install-packages.sh debootstrap git
	@tests/install/fresh-root.sh $(ONLY)
