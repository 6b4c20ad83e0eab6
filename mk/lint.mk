# `make lint`: the linters on all code, the compiler's warnings as errors on the source, and the layers.

C_FILES := $(call files_in,src backend include examples tests packaging,*.[ch])
SHELL_FILES := $(call files_in,scripts tests packaging coverage,*.sh) .ci/run
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint lint-format lint-tidy lint-shell lint-types lint-layers
lint: lint-format lint-shell lint-types lint-layers lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck $(SHELL_FILES)

lint-types:
	@$(CC) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $(SOURCES)

lint-layers: $(call objects_of,$(CLI_SOURCES) $(API_SOURCES) $(CORE_SOURCES))
	@scripts/check-layers.sh $(BUILD)

lint-tidy: $(TIDY_STAMPS)

$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) -Itests -DBUILD_FOLDER='"$(BUILD)"' >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
