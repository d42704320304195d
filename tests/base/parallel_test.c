#include "base/machine.h"
#include "base/parallel.h"

#include <stdatomic.h>

#include "base/file.h"
#include "support/inspect.h"

static void put(const char *path, const char *text)
{
    struct error error;
    char *folder = file_folder(path);
    require(file_make_folder(folder, 0700, &error) && file_write(path, text, strlen(text), &error));
    free(folder);
}

TEST(tightest_quota_of_a_cgroup_and_its_ancestors_binds_rounded_up)
{
    put("root/job/step/cpu.max", "max 100000\n");
    require_equal(cgroup_cpus("0::/job/step\n", "root"), INT64_MAX);
    put("root/job/step/cpu.max", "800000 100000\n");
    require_equal(cgroup_cpus("0::/job/step\n", "root"), 8);
    put("root/job/cpu.max", "250000 100000\n");
    require_equal(cgroup_cpus("0::/job/step\n", "root"), 3);
    put("root/cpu.max", "1000 100000\n");
    require_equal(cgroup_cpus("0::/\n", "root"), 1);
}

TEST(first_version_of_cgroups_keeps_its_quota_in_two_files)
{
    const char *membership = "5:memory:/job\n4:cpu,cpuacct:/job\nnonsense\n";
    put("root/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put("root/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    require_equal(cgroup_cpus(membership, "root"), INT64_MAX);
    put("root/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    require_equal(cgroup_cpus(membership, "root"), 2);
}

static void count_call(void *calls, size_t index)
{
    ((atomic_int *)calls)[index]++;
}

TEST(each_piece_is_worked_once_on_any_number_of_threads)
{
    static const int threads[] = {0, 1, 4, 1000};
    for (size_t i = 0; i < LENGTH(threads); i++) {
        atomic_int calls[501] = {0};
        parallel_for(threads[i], 0, count_call, calls);
        parallel_for(threads[i], 500, count_call, calls);
        for (size_t chunk = 0; chunk < LENGTH(calls); chunk++)
            require_equal(calls[chunk], chunk < 500);
    }
}
