# The tests again, with builds that clang has instrumented.

SANITISE_asan := address,undefined -fsanitize-ignorelist=test/sanitisers/inner-loops
SANITISE_tsan := thread
SANITISED_MAKE = $(MAKE) CC=clang WERROR=1 BUILD=$(BUILD)/$(1) CFLAGS='-O1 -fvectorize -DUNROLLED= \
	-gline-tables-only -fno-omit-frame-pointer -fsanitize=$(SANITISE_$(1)) -fno-sanitize-recover=all'

.PHONY: sanitised-programs asan-programs tsan-programs test-asan test-tsan

sanitised-programs: asan-programs tsan-programs

asan-programs:
	+$(call SANITISED_MAKE,asan) test-programs

tsan-programs:
	+$(call SANITISED_MAKE,tsan) saboteur

# Open MPI never frees much of what it takes, so ranks under mpirun are not checked for leaks.
test-asan: asan-programs
	ASAN_OPTIONS=quarantine_size_mb=32 OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0 \
		EXCEPT=$(or $(EXCEPT),test/sanitisers/left-out) AMTRAIN=$(abspath $(BUILD)/asan/amtrain) \
		test/run $(UNITS:$(BUILD)/%=$(BUILD)/asan/%) test/sanitisers/threads.sh test/commands/*.sh

test-tsan: tsan-programs
	TSAN_OPTIONS=suppressions=$(abspath test/sanitisers/open-mpi) \
		AMTRAIN=$(abspath $(BUILD)/tsan/amtrain) test/run test/sanitisers/threads.sh
