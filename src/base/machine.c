#include "amtrain/base/machine.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "amtrain/base/file.h"

enum { LINE_BYTES = 1024 };

/* Copies what follows `key` on the first line that holds it; false if there is no such line. */
static bool read_value(const char *path, const char *key, char value[LINE_BYTES]) {
    FILE *file = fopen(path, "re");
    char line[LINE_BYTES];
    const char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    if (found)
        snprintf(value, LINE_BYTES, "%.*s", (int)strcspn(found + strlen(key), "\n"),
                 found + strlen(key));
    if (file)
        fclose(file);
    return found;
}

/* The positive number after `key`, divided by a second one if any; infinity stands for none. */
static double read_limit(const char *folder, const char *name, const char *key) {
    char value[LINE_BYTES], *rest = NULL;
    if (!read_value(amt_path_join(folder, name).text, key, value))
        return INFINITY;
    const double first = strtod(value, &rest), second = strtod(rest, NULL);
    return first > 0 ? first / fmax(second, 1) : INFINITY;
}

static double memory_limit(const char *group) {
    return fmin(read_limit(group, "memory.max", ""),
                read_limit(group, "memory.limit_in_bytes", ""));
}

static double core_limit(const char *group) {
    /* fmin passes over the NaN of two absent files. */
    return fmin(read_limit(group, "cpu.max", ""), read_limit(group, "cpu.cfs_quota_us", "") /
                                                      read_limit(group, "cpu.cfs_period_us", ""));
}

/* The tightest limit on this process's control group or any above it. */
static double group_limit(const char *key, const char *mount, double (*limit)(const char *group)) {
    char group[LINE_BYTES];
    double tightest = INFINITY;
    if (!read_value("/proc/self/cgroup", key, group))
        return tightest;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        tightest = fmin(tightest, limit(amt_path_format("/sys/fs/cgroup%s%s", mount, group).text));
    }
    return tightest;
}

static uint64_t to_bytes(double bytes) {
    return bytes < 0x1p63 ? (uint64_t)fmax(bytes, 0) : UINT64_MAX;
}

static void inspect_cores(amt_machine *machine) {
    cpu_set_t bound;
    CPU_ZERO(&bound);
    machine->n_online = (int32_t)AMT_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    const bool known = sched_getaffinity(0, sizeof bound, &bound) == 0;
    for (int core = 0; core < AMT_MAX_CORES; core++) {
        if (known ? CPU_ISSET(core, &bound) : core < machine->n_online) {
            machine->cores[core / 64] |= UINT64_C(1) << core % 64;
            machine->n_bound++;
        }
    }
    const double quota = fmin(group_limit("0::", "", core_limit),
                              fmin(group_limit(":cpu:", "/cpu", core_limit),
                                   group_limit(":cpu,cpuacct:", "/cpu", core_limit)));
    machine->quota_cores = isfinite(quota) ? quota : 0;
}

static void inspect_memory(amt_machine *machine) {
    const double limit = fmin(group_limit("0::", "", memory_limit),
                              group_limit(":memory:", "/memory", memory_limit));
    machine->available_bytes =
        to_bytes(fmin(limit, 1024 * read_limit("/proc", "meminfo", "MemAvailable:")));
    struct rlimit space;
    machine->address_space_bytes = UINT64_MAX;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        machine->address_space_bytes =
            to_bytes((double)space.rlim_cur - 1024 * read_limit("/proc/self", "status", "VmSize:"));
}

amt_machine amt_machine_inspect(void) {
    amt_machine machine;
    memset(&machine, 0, sizeof machine);
    gethostname(machine.host, sizeof machine.host - 1);
    char boot[LINE_BYTES];
    const bool known = read_value("/proc/sys/kernel/random/boot_id", "", boot);
    snprintf(machine.boot, sizeof machine.boot, "%.39s", known ? boot : machine.host);
    char cpu[LINE_BYTES];
    snprintf(machine.cpu, sizeof machine.cpu, "%.63s",
             read_value("/proc/cpuinfo", "model name\t: ", cpu) ? cpu : "unnamed CPU");
    inspect_cores(&machine);
    inspect_memory(&machine);
    return machine;
}
