# The tests again: under valgrind, under the sanitizers, and with their coverage measured.

VALGRIND := valgrind -q --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=definite,indirect

.PHONY: valgrind sanitize coverage
valgrind: all test-programs
	@TEST_WRAPPER='$(VALGRIND)' scripts/run-tests.sh $(PROGRAM) $(OWN_TESTS)

SANITIZERS := -O1 -g1  -fsanitize=address,undefined -fno-sanitize-recover=all
CHECK_PACKAGES += libclang-rt-dev

sanitize:
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/gcc-sanitized CC=gcc CFLAGS='$(SANITIZERS)' test
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/clang-sanitized CC=clang CFLAGS='$(SANITIZERS)' test

coverage:
	@[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O0 --coverage' test
	@coverage/report.sh $(BUILD)/coverage
