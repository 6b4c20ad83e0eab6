# `make mutants` plants each bug of tests/mutants in a copy of the source, and wants the tests to fail.

MUTANTS ?= $(sort $(wildcard tests/mutants/*.patch))
CHECK_PACKAGES += patch

.PHONY: mutants
mutants:
	@tests/mutants/run.sh $(MUTANTS)
