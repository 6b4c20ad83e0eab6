# `pmulab watch` loads ncurses when it starts, so only its header is needed here. Its test reads the screen with libvterm.

PACKAGES += libncurses-dev libvterm-dev

$(BUILD)/tests/tool/watch/watch_test: private LDLIBS += -lvterm
$(BUILD)/tests/tool/watch/watch_test: | $(WORKLOADS)
