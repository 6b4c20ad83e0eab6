# The contract suite is one program made of several files, so that it can be copied whole into a guest.

$(BUILD)/tests/contract/contract_test: $(call objects_of,$(call files_in,tests/contract,*.c))
