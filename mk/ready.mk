# The ready machines are built into the fixture loader, for `extends`. Each becomes a row {name, text} of C.

READY_ROWS := $(BUILD)/ready_machines.inc

$(READY_ROWS): $(sort $(wildcard fixtures/machines/*.yaml)) fixtures/machines
	@mkdir -p $(@D)
	@for file in $(filter %.yaml,$^); do \
		echo "{ \"$$(basename $$file .yaml)\","; sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	done >$@

%/fixture/extends.o: LANGUAGE += -DREADY_MACHINE_ROWS='"$(READY_ROWS)"'
$(BUILD)/backend/fake/fixture/extends.o: $(READY_ROWS)
