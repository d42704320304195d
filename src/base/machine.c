#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

enum { LARGEST_FILE = 1 << 16 };

/* The number after `key`, or with "" the first in the file. 0 for none, and for "max". */
static int64_t read_number(const char *folder, const char *name, const char *key)
{
    char *path = memory_format("%s/%s", folder, name);
    struct buffer text = {0};
    file_read(path, LARGEST_FILE, &text, ERROR_IGNORED);
    const char *at = strstr(buffer_text(&text), key);
    int64_t number = at ? strtoll(at + strlen(key), NULL, 10) : 0;
    buffer_free(&text);
    free(path);
    return MAX(number, 0);
}

static int64_t cpus_in(const char *folder)
{
    int64_t quota = read_number(folder, "cpu.max", "");
    int64_t period = read_number(folder, "cpu.max", " ");
    if (!quota) { /* cgroup v1 */
        quota = read_number(folder, "cpu.cfs_quota_us", "");
        period = read_number(folder, "cpu.cfs_period_us", "");
    }
    return quota && period ? (quota - 1) / period + 1 : INT64_MAX;
}

/* Cached files count against the limit too, but give way. */
static int64_t memory_in(const char *folder)
{
    int64_t limit = read_number(folder, "memory.max", "");
    if (limit)
        return limit - read_number(folder, "memory.stat", "anon ");
    limit = read_number(folder, "memory.limit_in_bytes", "");
    return limit ? limit - read_number(folder, "memory.stat", "total_rss ") : INT64_MAX;
}

/* A limit on any ancestor binds too. */
static int64_t tightest(const char *membership, const char *root, const char *controller,
                        int64_t (*limit_in)(const char *folder))
{
    int64_t limit = INT64_MAX;
    char *lines = memory_text(membership);
    char *rest = lines;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || (*controllers && !strstr(controllers, controller)))
            continue;
        for (char *slash = strchr(line, '\0'); slash; slash = strrchr(line, '/')) {
            *slash = '\0';
            char *folder = memory_format("%s/%s%s", root, controllers, line);
            int64_t own = limit_in(folder);
            limit = MIN(limit, own);
            free(folder);
        }
    }
    free(lines);
    return limit;
}

int64_t cgroup_cpus(const char *membership, const char *root)
{
    return tightest(membership, root, "cpu", cpus_in);
}

int64_t cgroup_memory(const char *membership, const char *root)
{
    return tightest(membership, root, "memory", memory_in);
}

static int64_t own_limit(int64_t (*limit_of)(const char *membership, const char *root))
{
    struct buffer membership = {0};
    file_read("/proc/self/cgroup", LARGEST_FILE, &membership, ERROR_IGNORED);
    int64_t limit = limit_of(buffer_text(&membership), CGROUP_ROOT);
    buffer_free(&membership);
    return limit;
}

int machine_threads(void)
{
    cpu_set_t cpus;
    int64_t count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                                  : sysconf(_SC_NPROCESSORS_ONLN);
    int64_t limit = own_limit(cgroup_cpus);
    return (int)CLAMP(count, 1, limit);
}

/* A quarter of it is left for address space that is reserved and never filled. */
static int64_t room_under(int resource, const char *usage_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= INT64_MAX)
        return INT64_MAX;
    return ((int64_t)limit.rlim_cur - 1024 * read_number("/proc/self", "status", usage_key)) / 4 *
           3;
}

int64_t machine_memory(void)
{
    int64_t free_kib = read_number("/proc", "meminfo", "MemAvailable:");
    const int64_t limits[] = {
        free_kib ? 1024 * (free_kib + read_number("/proc", "meminfo", "SwapFree:")) : INT64_MAX,
        own_limit(cgroup_memory),
        room_under(RLIMIT_AS, "VmSize:"),
        room_under(RLIMIT_DATA, "VmData:"),
    };
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < LENGTH(limits); i++)
        least = MIN(least, limits[i]);
    return MAX(least, 0);
}
