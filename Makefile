# `make` builds build/amtrain and installs nothing; scripts/install-packages fetches what it needs.

BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
PACKAGES := ompi-c yaml-0.1 zlib sndfile libutf8proc jansson speexdsp
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# With pass-failed, clang would warn of each loop that it chooses not to unroll.
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-pass-failed $(if $(WERROR),-Werror)
# Models are the same on every CPU only if the compiler neither fuses nor reorders arithmetic.
EXACT := -ffp-contract=off -fno-fast-math -fno-math-errno
INCLUDES := -Iinclude -I$(BUILD)/generated \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
LANGUAGE := -std=c11 -D_GNU_SOURCE -pthread $(INCLUDES) $(WARNINGS)
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(EXACT) $(ISA_$(basename $(<F))) -MMD -MP
LIBRARIES = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -pthread -lm

ISA_avx512 := -mavx512f -mavx512dq -mfma
ISA_avx2 := -mavx2 -mfma
ISA_portable_fma := -mfma
KERNELS_x86_64 := avx512 avx2 portable_fma
KERNELS_aarch64 := neon
FOREIGN := $(filter-out $(KERNELS_$(ARCH)),$(KERNELS_x86_64) $(KERNELS_aarch64))

SOURCES := $(filter-out $(FOREIGN:%=src/kernel/%.c),$(wildcard src/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
MAIN := $(BUILD)/src/cli/main.o
RECIPES := $(patsubst conf/%.yaml,$(BUILD)/generated/%.inc,$(wildcard conf/recipes/*.yaml))
GENERATED := $(RECIPES) $(BUILD)/generated/source_id.inc

.PHONY: all bench clean have-packages
.DELETE_ON_ERROR:
.SECONDARY: $(GENERATED)

all: $(BUILD)/amtrain

$(BUILD)/amtrain: $(MAIN) $(BUILD)/libamtrain.a
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -o $@ $^ $(LIBRARIES)

$(BUILD)/libamtrain.a: $(filter-out $(MAIN),$(OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c Makefile | have-packages $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# Each recipe becomes a C string.
$(BUILD)/generated/%.inc: conf/%.yaml
	@mkdir -p $(@D)
	sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $< >$@

# Ranks compare this, so that builds of different sources never train together.
$(BUILD)/generated/source_id.inc: $(sort $(wildcard src/*/*.[ch] include/*/*/*.h conf/recipes/*))
	@mkdir -p $(@D)
	@cat $^ | cksum | sed 's/ .*//; s/.*/"&"/' >$@

LACKING = { echo "$(1) is missing: run scripts/install-packages $(2)" >&2; exit 1; }

have-packages:
	@$(PKG_CONFIG) --exists --print-errors $(PACKAGES) || $(call LACKING,A library,build)

bench:
	scripts/bench

clean:
	rm -rf $(BUILD)

include packaging/install.mk test/test.mk test/faults/faults.mk test/sanitisers/sanitisers.mk
-include $(OBJECTS:.o=.d)
