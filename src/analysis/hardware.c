#include "analysis/hardware.h"

enum { WARP_THREADS = 32, REGISTER_UNIT = 256, PARTITIONS = 4 };

static uint64_t rounded_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

struct occupancy hardware_occupancy(const struct device *device, const struct event_class *kernel)
{
    enum { LARGEST_BLOCK = 1024, OLDEST_KNOWN = 7 };
    const uint32_t *block = kernel->kernel.block;
    uint64_t threads = 1;
    for (size_t axis = 0; axis < 3; axis++)
        threads *= block[axis] <= LARGEST_BLOCK ? block[axis] : 0;
    if (!threads || kernel->kernel.registers == NONE ||
        kernel->kernel.static_shared_bytes == NONE || kernel->kernel.dynamic_shared_bytes == NONE ||
        device->major < OLDEST_KNOWN || !device->most.warps || !device->most.blocks ||
        !device->most.registers || !device->most.shared_bytes)
        return (struct occupancy){0};

    /* From compute capability 8, the driver keeps 1 KiB of shared memory for each block. */
    bool reserves = device->major > OLDEST_KNOWN;
    uint64_t warps = rounded_up(threads, WARP_THREADS) / WARP_THREADS;
    uint64_t registers =
        rounded_up((uint64_t)kernel->kernel.registers * WARP_THREADS, REGISTER_UNIT);
    uint64_t shared = rounded_up((uint64_t)kernel->kernel.static_shared_bytes +
                                     kernel->kernel.dynamic_shared_bytes + (reserves ? 1024 : 0),
                                 reserves ? 128 : 256);
    const struct {
        const char *name;
        uint64_t blocks;
    } limits[] = {
        {"warps", device->most.warps / warps},
        {"registers", registers
                          ? device->most.registers / PARTITIONS / registers * PARTITIONS / warps
                          : UINT32_MAX},
        {"shared memory", shared ? device->most.shared_bytes / shared : UINT32_MAX},
        {"blocks", device->most.blocks},
    };
    size_t least = 0;
    for (size_t i = 1; i < LENGTH(limits); i++)
        least = limits[i].blocks < limits[least].blocks ? i : least;
    /* It ran, so limits that say it could not are not this GPU's. */
    if (!limits[least].blocks)
        return (struct occupancy){0};
    return (struct occupancy){(double)(limits[least].blocks * warps) / device->most.warps,
                              limits[least].name};
}

struct occupancy kernel_occupancy(struct event kernel)
{
    const struct profile *profile = kernel.profile;
    uint32_t device = profile->gpus.at[event_stream(kernel)->gpu].device;
    return device == NONE
               ? (struct occupancy){0}
               : hardware_occupancy(&profile->devices.at[device], event_class_of(kernel));
}

double hardware_peak_flops(const char *model)
{
    /* The first that matches holds. Parts and variants with other peaks come first, as unknown. */
    static const struct {
        const char *part;
        double teraflops;
    } peaks[] = {{"MIG", 0},    {"NVL", 0},    {"GB200", 0},  {"RTX", 0},    {"H100 PCIe", 756},
                 {"H100", 989}, {"H200", 989}, {"A100", 312}, {"L40S", 362}, {"B200", 2250}};
    for (size_t i = 0; model && i < LENGTH(peaks); i++)
        if (strstr(model, peaks[i].part))
            return peaks[i].teraflops * 1e12;
    return 0;
}
