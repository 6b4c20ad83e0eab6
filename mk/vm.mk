# `make vm-test` runs pmulab and the contract suite on real kernels, in QEMU guests: see docs/dev/vm-tests.md.
# GUESTS= chooses among them. `make vm-captures` also replaces the files in fixtures/captured.

GUESTS ?= x86 arm64 big-little
VM_CACHE = $(PEER_CACHE)/vm
VM_PACKAGES := qemu-system-x86 qemu-system-arm cpio xz-utils device-tree-compiler gcc-aarch64-linux-gnu \
	libc6-dev-arm64-cross

guest_arch = $(if $(filter x86,$(1)),amd64,arm64)
triplet_amd64 := x86_64-linux-gnu
triplet_arm64 := aarch64-linux-gnu
unpacked_amd64 := busybox-static libyaml-dev libjson-c-dev libcmocka-dev
unpacked_arm64 := $(unpacked_amd64) linux-perf

VM_BUILDS := $(sort $(foreach guest,$(GUESTS),vm-build-$(call guest_arch,$(guest))))
programs_amd64 := tests/contract/contract_test tests/vm/guest_test tests/vm/programs/mark
programs_arm64 := $(programs_amd64) tests/vm/programs/loop tests/vm/programs/regions

.PHONY: vm-test vm-captures vm-packages $(VM_BUILDS)
vm-test: all $(VM_BUILDS)
	@failed=; \
	$(foreach guest,$(GUESTS),tests/vm/check.sh $(guest) "$(VM_CACHE)" $(BUILD) || failed="$$failed $(guest)";) \
	if [ -n "$$failed" ]; then echo "vm-test failed:$$failed" >&2; exit 1; fi

vm-captures: vm-test
	@mkdir -p fixtures/captured
	cp $(foreach guest,$(GUESTS),$(BUILD)/vm/$(guest)-results/*.yaml) fixtures/captured

vm-packages:
	@scripts/install-packages.sh $(VM_PACKAGES)

# Debian has no static cmocka, so only pmulab is static; the test programs take their libraries into the guest.
# `-o all` spares the library of `pmulab exec`.
cross_make = $(MAKE) --no-print-directory -s -o all BUILD=$(BUILD)/vm/$* CC=$(triplet_$*)-gcc AR=$(triplet_$*)-ar \
	CFLAGS=-O2 CPPFLAGS='-idirafter $(VM_CACHE)/$*/usr/include' LDFLAGS='-s -L$(VM_CACHE)/$*/usr/lib/$(triplet_$*) $(1)'

$(VM_BUILDS): vm-build-%: vm-packages
	@tests/vm/fetch.sh "$(VM_CACHE)" $* $(unpacked_$*)
	@+$(call cross_make,-static) $(BUILD)/vm/$*/pmulab
	@+$(call cross_make) $(addprefix $(BUILD)/vm/$*/,$(programs_$*))

$(BUILD)/tests/vm/guest_test: $(call objects_of,$(wildcard tests/vm/*.c))

$(BUILD)/tests/vm/programs/mark: tests/vm/programs/mark.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) -O1 -static -o $@ $<

$(BUILD)/tests/vm/programs/loop: tests/vm/programs/loop.S
	@mkdir -p $(@D)
	@$(CC) -static -nostdlib -o $@ $<

$(BUILD)/tests/vm/programs/regions: tests/vm/programs/regions.c $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) -O1 $(LDFLAGS) -pthread -o $@ $^ $(PROGRAM_LIBRARIES)
