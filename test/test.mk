# Tests and lint. test/MODULE/*.c are Check programs; test/commands/*.sh run the built program;
# test/tools/*.c are programs that tests and benchmarks call.

SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/support/*.c))
TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/tools/*.c))
UNIT_SOURCES := $(filter-out test/support/% test/tools/%,$(wildcard test/*/*.c))
UNITS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
TEST_INCLUDES := -Isrc -Itest

C_FILES := $(wildcard include/*/*/*.h src/*/*.[ch] test/*/*.[ch] test/fuzz/*/*.c)
SCRIPTS := $(shell grep -rlE '^.(!.*sh| shellcheck shell)' scripts test packaging .ci)
TIDIED := $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES) $(wildcard test/*/*.c test/fuzz/*/*.c))

.PHONY: test test-programs test-units lint format have-check have-linters

have-check:
	@$(PKG_CONFIG) --exists check || $(call LACKING,Check,test)

have-linters:
	@hash clang-format clang-tidy shellcheck || $(call LACKING,A linter,test)

test-programs: all $(UNITS) $(TOOLS)

test: test-programs
	AMTRAIN=$(abspath $(BUILD)/amtrain) test/run $(UNITS) test/commands/*.sh

test-units: $(UNITS)
	test/run $(UNITS)

$(BUILD)/test/%.o: LANGUAGE += $(TEST_INCLUDES)

$(SUPPORT) $(UNITS:=.o): | have-check

$(BUILD)/libsupport.a: $(SUPPORT)
	rm -f $@
	$(AR) rcs $@ $^

$(UNITS) $(TOOLS): %: %.o $(BUILD)/libsupport.a $(BUILD)/libamtrain.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs check) $(LIBRARIES)

$(BUILD)/test/tools/speak_timed: LIBRARIES += -lespeak-ng

$(BUILD)/fuzzer: $(BUILD)/test/fuzz/libfuzzer/entry.o $(BUILD)/libsupport.a $(BUILD)/libamtrain.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

lint: $(TIDIED)
	scripts/check-includes
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)

$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy | have-linters
	clang-tidy --quiet $< -- $(LANGUAGE) $(TEST_INCLUDES) $(ISA_$(basename $(<F))) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@touch $@

format:
	clang-format -i $(C_FILES)

-include $(wildcard $(BUILD)/test/*/*.d $(BUILD)/test/fuzz/*/*.d)

# For a cross compiler that has no libraries but its own: the linker drops all that would need one.
BARE_SOURCES := $(filter src/kernel/% src/hmm/% src/estimate/%,$(SOURCES)) $(addprefix src/train/,aligner.c job_mmi.c job_moments.c job_pass.c job_scatter.c) \
	$(addprefix src/base/,buffer.c error.c file.c matrix.c memory.c names.c numeric.c path.c threads.c) \
	$(addprefix src/frontend/,cepstra.c features.c noise.c space.c tables.c) src/corpus/phones.c src/corpus/script.c \
	$(addprefix src/model/,forest.c mixtures.c model.c scorer.c tying.c) test/tools/train_on_noise.c

$(BUILD)/bare_train_on_noise: CFLAGS += -ffunction-sections -fdata-sections
$(BUILD)/bare_train_on_noise: $(BARE_SOURCES:%.c=$(BUILD)/%.o)
	$(CC) -static -Wl,--gc-sections -o $@ $^ -pthread -lm
