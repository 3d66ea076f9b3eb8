# Tests that need schedulers, network namespaces or another MPI; and the amtrain that fails on cue.

SABOTEUR := test/faults/saboteur/saboteur
WRAPPED := amt_crash_working_on amt_link_send amt_machine_inspect amt_cluster_build MPI_Improbe
C_FILES += $(SABOTEUR).c
OPENMPI5_BUILD ?= build-openmpi5
OPENMPI5 := $(abspath $(OPENMPI5_BUILD))/env
RUN_TESTS = AMTRAIN=$(abspath $(BUILD)/amtrain) test/run

.PHONY: saboteur test-cluster test-openmpi5 test-mpi

saboteur: all $(BUILD)/$(SABOTEUR)
test-programs: saboteur
lint: $(BUILD)/$(SABOTEUR).tidy

$(BUILD)/$(SABOTEUR): %: %.o $(MAIN) $(BUILD)/libamtrain.a
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LIBRARIES)

test-cluster:
	scripts/install-packages cluster
	$(MAKE) saboteur
	$(RUN_TESTS) test/faults/*.sh

# All that depends on the MPI library, with the mpirun on PATH.
test-mpi: saboteur
	$(RUN_TESTS) test/commands/faults.sh test/commands/watch.sh test/commands/job.sh \
		test/faults/ranks.sh test/faults/hosts.sh

test-openmpi5: $(OPENMPI5)/bin/mpirun
	scripts/install-packages cluster
	PATH="$(OPENMPI5)/bin:$$PATH" $(MAKE) test-mpi BUILD=$(OPENMPI5_BUILD) \
		PKG_CONFIG="env PKG_CONFIG_PATH=$(OPENMPI5)/lib/pkgconfig $(PKG_CONFIG)" \
		LDFLAGS="$(LDFLAGS) -Wl,-rpath,$(OPENMPI5)/lib"

$(OPENMPI5)/bin/mpirun:
	micromamba create -y -q -p $(OPENMPI5) --override-channels -c conda-forge 'openmpi=5.0'

-include $(BUILD)/$(SABOTEUR).d
