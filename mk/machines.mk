# The sysfs trees of real machines, and the pasted reports beside them, are kept outside the repository.

MACHINES ?= ../shared/machines

conformance: export PMULAB_MACHINES = $(MACHINES)
CONFORMANCE_PACKAGES += xz-utils
