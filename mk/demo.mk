# `make demo` shows the same code counting on a fixture and on this machine.

DEMO_FIXTURE := fixtures/regressions/reports/dram-bandwidth-per-socket.yaml

# Shows a command, then runs it.
show = echo; echo '$$ $(1)'; $(1)

.PHONY: demo
demo: all
	@echo; echo '== A two-socket machine whose memory controllers have the cpumask 0,18'
	@$(call show,$(PROGRAM) stat --fixture $(DEMO_FIXTURE) --per-socket -M DRAM_BW_Use -I 1000 true) 2>&1
	@echo; echo '== The regression fixtures'
	@echo; echo '$$ $(PROGRAM) check fixtures'
	@$(PROGRAM) check fixtures >$(BUILD)/demo.tap; status=$$?; grep -v '^ok ' $(BUILD)/demo.tap; exit $$status
	@echo; echo '== A real command on this machine'
	@$(call show,env -u PMULAB_FIXTURE $(PROGRAM) stat -- ls -d /) 2>&1 || \
		echo 'This kernel does not let us count, for the reason above. Fixtures need no such leave.'
