# `make conformance` holds pmulab against perf 6.12 and 7.3 and their vendor tables, which it first fetches.
# It runs the fixtures, then each tests/conformance/NAME_test.c and tests/conformance/NAME.sh, from the top folder.
# `make conformance ONLY=NAME` runs one of those, or with ONLY=fixtures none.

PEER_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmulab
# Any file in mk/ may add the Debian packages that its conformance tests need.
CONFORMANCE_PACKAGES += python3

CONFORMANCE_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/conformance/*_test.c))
CONFORMANCE_SCRIPTS := $(wildcard tests/conformance/*.sh)
conformance_chosen = $(if $(ONLY),$(filter $(ONLY) %/$(ONLY)_test %/$(ONLY).sh,$(1)),$(1))
conformance_steps = $(or $(call conformance_chosen,fixtures $(CONFORMANCE_PROGRAMS) $(CONFORMANCE_SCRIPTS)),\
	$(error no conformance test is named $(ONLY)))

.PHONY: peer conformance
peer:
	@scripts/fetch-peer.sh "$(PEER_CACHE)" $(CONFORMANCE_PACKAGES)

conformance: export PMULAB = $(abspath $(PROGRAM))
conformance: export PERF_6_12 = $(PEER_CACHE)/perf-6.12
conformance: export PERF_SOURCE = $(PEER_CACHE)/linux-source-6.12/tools/perf
conformance bench: export PERF_7_3 = $(PEER_CACHE)/perf-7.3
conformance bench: export PERF_7_3_SOURCE = $(PEER_CACHE)/linux-source-7.3/tools/perf
conformance: export PERF_7_3_BUILD = $(PEER_CACHE)/built-7.3
conformance: export PMULAB_TABLES = $(PERF_SOURCE)/pmu-events/arch
conformance: all peer $(call conformance_chosen,$(CONFORMANCE_PROGRAMS))
	@fixtures() { \
		$(PROGRAM) check fixtures >$(BUILD)/conformance.tap; status=$$?; \
		grep -v '^ok ' $(BUILD)/conformance.tap; \
		! grep '^ok .*# SKIP' $(BUILD)/conformance.tap && [ $$status = 0 ]; \
	}; \
	failed=; \
	for step in $(conformance_steps); do echo "== $$step"; $$step || failed="$$failed $$step"; done; \
	if [ -n "$$failed" ]; then echo "conformance failed:$$failed" >&2; exit 1; fi
