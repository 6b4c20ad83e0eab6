# `make setup` installs what the build and `make test` need; `make setup-checks` adds the tools of CI's other steps.
# Any file in mk/ may add to these lists. Ubuntu has no linux-perf: the tests that run perf then say why they skip.

PACKAGES += gcc libc6-dev libyaml-dev libjson-c-dev libcmocka-dev libpfm4-dev xz-utils locales bsdutils linux-perf?
CHECK_PACKAGES += clang clang-format clang-tidy shellcheck valgrind lcov strace

.PHONY: setup setup-checks
setup:
	@scripts/install-packages.sh $(foreach package,$(PACKAGES),'$(package)')

setup-checks: setup
	@scripts/install-packages.sh $(CHECK_PACKAGES)

# With -j, `make setup test` must not start compiling before the packages are there. Whatever is compiled waits for
# its source, so the sources wait for `setup`.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
$(call files_in,src backend tests packaging,*.c): | setup
endif
