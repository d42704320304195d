/* Made-up figures for four kernels of the demo run, on its made-up GPU. */
#include <math.h>

#include "demo/demo.h"
#include "ncu/writer.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define TEMPLATED(space, base) \
    "void " space "::" base "<c10::BFloat16, float>(const T1 *, T1 *, int, int)", base

enum { MULTIPROCESSORS = 132, MOST_WARPS = 64, ADDRESSES = 12 };

static const double clock_hz = 1.6e9;
static const double peak_bytes = 3.0e12;

static const struct sample {
    struct written_launch launch;
    double us;
    double compute; /* these four are percentages */
    double dram;
    double tensor;
    double occupancy;
    double registers;
    double shared_bytes;
    const char *stall;
    const char *advice[2];
    double speedup;
} samples[] = {
    {{"sm90_gemm_bf16_128x256x64_tn",
      NULL,
      {64, 48},
      {384},
      .ranges = {"step 12", "forward", "attention"}},
     820,
     88,
     31,
     86,
     18,
     168,
     196608,
     "math_pipe_throttle",
     {"High throughput", "Simulated: the tensor cores are nearly always busy, so only less work or "
                         "a smaller type would help."},
     NAN},
    {{TEMPLATED("flash", "flash_fwd_kernel"),
      {2048},
      {256},
      .ranges = {"step 12", "forward", "attention"}},
     1350,
     44,
     19,
     41,
     23,
     64,
     98304,
     "barrier",
     {"Waiting at barriers", "Simulated: warps spend much of their time at barriers. Overlap "
                             "loading a tile with computing the one before."},
     27},
    {{TEMPLATED("at::native", "layer_norm_kernel"),
      {8192},
      {128},
      .ranges = {"step 12", "forward", "mlp"}},
     90,
     29,
     84,
     0,
     46,
     64,
     24,
     "long_scoreboard",
     {"Bound by DRAM", "Simulated: each value is read twice. Keep the row in registers, or fuse "
                       "this with the next kernel."},
     33},
    {{TEMPLATED("at::native", "fused_adam_kernel"),
      {320},
      {512},
      .ranges = {"step 12", "optimizer"}},
     1450,
     17,
     72,
     0,
     41,
     64,
     0,
     "long_scoreboard",
     {"A partial wave", "Simulated: 320 blocks make one full wave and a small one, in which most "
                        "multiprocessors idle."},
     39},
};

static void add_numbers(struct ncu_writer *writer, const struct sample *own)
{
    double blocks = (double)(own->launch.grid[0] * MAX(own->launch.grid[1], 1));
    double warps = (double)own->launch.block[0] / 32;
    double limits[] = {floor(65536 / own->registers / 32 / warps),
                       MIN(floor(233472 / (own->shared_bytes + 1024)), 228),
                       floor(MOST_WARPS / warps)};
    double resident = fmin(fmin(limits[0], limits[1]), limits[2]);
    double rate = peak_bytes * own->dram / 100;
    double fma = own->tensor > 0 ? 9 : own->compute / 2;
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"gpu__time_duration.sum", own->us * 1e3},
        {"gpc__cycles_elapsed.max", own->us * clock_hz / 1e6},
        {"gpc__cycles_elapsed.avg.per_second", clock_hz},
        {"sm__cycles_elapsed.avg.per_second", clock_hz},
        {"smsp__cycles_elapsed.avg.per_second", clock_hz},
        {"dram__cycles_elapsed.avg.per_second", 2.5e9},
        {"sm__throughput" ELAPSED, own->compute},
        {"gpu__compute_memory_throughput" ELAPSED, own->dram + 2},
        {"gpu__dram_throughput" ELAPSED, own->dram},
        {"lts__throughput" ELAPSED, own->dram + 2},
        {"l1tex__throughput" ACTIVE, own->dram / 2},
        {"dram__bytes.sum.per_second", rate},
        {"dram__bytes.sum.peak_sustained", peak_bytes / 2.5e9},
        {"dram__bytes_read.sum", rate * own->us * 0.7e-6},
        {"dram__bytes_write.sum", rate * own->us * 0.3e-6},
        {"l1tex__t_sector_hit_rate.pct", 50 - own->dram / 2},
        {"lts__t_sector_hit_rate.pct", 100 - own->dram},
        {"sm__pipe_tensor_cycles_active" ACTIVE, own->tensor},
        {"sm__pipe_fma_cycles_active" ACTIVE, fma},
        {"sm__inst_executed_pipe_lsu" ACTIVE, own->dram / 4},
        {"sm__inst_executed.avg.per_cycle_active", own->compute / 40},
        {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed",
         128 * MULTIPROCESSORS * fma / 100},
        {"sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained", 128 * MULTIPROCESSORS},
        {"smsp__warps_active.avg.per_cycle_active", own->occupancy * MOST_WARPS / 400},
        {"smsp__issue_active.avg.per_cycle_active", own->compute / 160},
        {"smsp__thread_inst_executed_per_inst_executed.ratio", 32},
        {"smsp__average_warps_issue_stalled_wait_per_issue_active.ratio", 1.6},
        {"smsp__average_warps_issue_stalled_selected_per_issue_active.ratio", 1},
        {"launch__grid_size", blocks},
        {"launch__block_size", warps * 32},
        {"launch__registers_per_thread", own->registers},
        {"launch__shared_mem_per_block_dynamic", own->shared_bytes},
        {"launch__waves_per_multiprocessor", blocks / resident / MULTIPROCESSORS},
        {"launch__occupancy_limit_registers", limits[0]},
        {"launch__occupancy_limit_shared_mem", limits[1]},
        {"launch__occupancy_limit_warps", limits[2]},
        {"launch__occupancy_limit_blocks", 32},
        {"sm__maximum_warps_per_active_cycle_pct", 100 * resident * warps / MOST_WARPS},
        {"sm__warps_active" ACTIVE, own->occupancy},
        {"device__attribute_multiprocessor_count", MULTIPROCESSORS},
        {"device__attribute_compute_capability_major", 9},
        {"device__attribute_compute_capability_minor", 0},
    };
    for (size_t i = 0; i < LENGTH(numbers); i++)
        ncu_write_number(writer, numbers[i].name, numbers[i].value);
}

static void add_sample(struct ncu_writer *writer, const struct sample *own)
{
    static const char *const opcodes[] = {"HGMMA", "FFMA", "LDG", "IMAD", "STG", "BAR"};
    static const double waits[ADDRESSES] = {2, 1, 14, 380, 95, 6, 3, 210, 12, 4, 30, 1};
    double executed[ADDRESSES];
    char *per_issue =
        memory_format("smsp__average_warps_issue_stalled_%s_per_issue_active.ratio", own->stall);
    char *sampled = memory_format("smsp__pcsamp_warps_issue_stalled_%s", own->stall);
    for (size_t i = 0; i < ADDRESSES; i++)
        executed[i] = own->us * (i < 2 || i > 9 ? 100 : 1600);
    add_numbers(writer, own);
    ncu_write_text(writer, "device__attribute_display_name", "Simulated GPU");
    ncu_write_text(writer, "breakdown:gpu__compute_memory_throughput" ELAPSED,
                   "gpu__dram_throughput" ELAPSED ",lts__throughput" ELAPSED);
    ncu_write_number(writer, per_issue, own->occupancy / own->compute * 6);
    ncu_write_instances(writer, sampled, NULL, waits, ADDRESSES);
    ncu_write_instances(writer, "inst_executed", NULL, executed, ADDRESSES);
    ncu_write_instances(writer, "sass__inst_executed_per_opcode", opcodes,
                        (const double[]){own->tensor * own->us * 50, own->us * 4000,
                                         own->dram * own->us * 40, own->us * 2100, own->us * 600,
                                         own->us * 150},
                        LENGTH(opcodes));
    ncu_write_section(writer, "Speed of light", "Duration", "gpu__time_duration.sum");
    ncu_write_advice(writer, own->advice[0], own->advice[1], own->speedup);
    ncu_write_launch(writer, own->launch);
    free(per_issue);
    free(sampled);
}

bool demo_write_ncu(const char *path, struct error *error)
{
    struct ncu_writer writer = {0};
    for (size_t i = 0; i < LENGTH(samples); i++)
        add_sample(&writer, &samples[i]);
    return ncu_write_file(&writer, path, error);
}
