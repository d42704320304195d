/* What a new user does on a terminal, from the command to one kernel. */
#include <inttypes.h>

#include "support/pty.h"
#include "support/sample.h"

TEST(a_user_walks_from_the_whole_profile_to_a_kernel_its_launch_and_back)
{
    sample_write(SAMPLE);
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for_line(pty, "grid 64×2×1", "wgrad");
    pty_press(pty, "0");
    pty_wait_for_line(pty, "▏step 0", "▏step 2");
    pty_press(pty, ":1.11 Enter Tab f");
    pty_wait_for_line(pty, "gemm", "grid 64×2×1");
    pty_wait_for(pty, "step 1 › forward");
    pty_wait_for_line(pty, "▪ gemm", "›");

    pty_press(pty, "o");
    pty_wait_for_line(pty, "CUDA API", "▸");
    pty_wait_for_line(pty, "cudaLaunchKernel", "1.112");
    pty_press(pty, "o");
    pty_wait_for_line(pty, "compute 7", "▸");
    pty_wait_for_line(pty, "gemm", "grid 64×2×1");

    pty_press(pty, "Tab Tab");
    pty_wait_for_line(pty, "▪ wgrad", "›");
    pty_press(pty, "t Down Enter");
    pty_wait_for_line(pty, "details", "scatter");
    pty_wait_for_line(pty, "NVTX", "step 1 › backward");
    pty_quit(pty);
}

/* Of the last kernel of that name: from the start of the profile, one match backwards. */
static int64_t kernel_fact(const char *path, const char *kernel, const char *column)
{
    return query_integer(path, kept(memory_format("SELECT %s FROM CUPTI_ACTIVITY_KIND_KERNEL "
                                                  "JOIN StringIds ON id = demangledName "
                                                  "WHERE instr(value, '%s') ORDER BY start DESC",
                                                  column, kernel)));
}

static void walk_real_profile(const char *name, const char *kernel, const char *range)
{
    copy_file(corpus_path(name), name);
    const char *screen = kept(
        memory_format("grid %" PRId64 "×%" PRId64 "×%" PRId64, kernel_fact(name, kernel, "gridX"),
                      kernel_fact(name, kernel, "gridY"), kernel_fact(name, kernel, "gridZ")));
    struct pty *pty = pty_start((struct pty_options){.width = 200, .height = 50}, WORDS(name));
    pty_wait_for(pty, "? help");
    pty_press(pty, kept(memory_format("Home /%s Enter N f", kernel)));
    pty_wait_for_line(pty, kernel, screen);
    pty_wait_for_line(pty, " in ", range);
    pty_wait_for_line(pty, kept(memory_format("▪ %s", kernel)), "›");
    pty_press(pty, "o");
    pty_wait_for_line(pty, "CUDA API", "▸");
    pty_wait_until_gone(pty, screen);
    pty_press(pty, "o");
    pty_wait_for_line(pty, kernel, screen);
    pty_quit(pty);
}

CORPUS_TEST(a_user_walks_to_a_kernel_of_a_real_profile_its_launch_and_back)
{
    walk_real_profile("mnist-baseline", "nhwcToNchwKernel", "Test forward pass");
    walk_real_profile("nccl-2gpu-before", "vectorized_layer_norm_kernel",
                      "aten::native_layer_norm");
    walk_real_profile("tensorrt-inference", "sm50_xmma_pooling", "/ReduceMean_6");
}

TEST(the_demo_opens_in_the_viewer_and_says_what_it_is)
{
    struct pty *pty = start_on_pty("demo", "--steps", "3");
    pty_wait_for(pty, "GPU 1");
    pty_wait_for(pty, "DEMO");
    pty_quit(pty);
}

TEST(a_folder_offers_its_profiles_and_a_bad_one_leads_back_to_the_list)
{
    write_text_file("runs/a.sqlite", "");
    sample_write("runs/b.sqlite");
    struct pty *pty = start_on_pty("runs");
    pty_wait_for_line(pty, "b.sqlite", "export");
    pty_press(pty, "Enter");
    pty_wait_for(pty, "a.sqlite is empty");
    pty_press(pty, "Down Enter");
    pty_wait_for_line(pty, "b.sqlite", "Model T");
    pty_quit(pty);
}

TEST(quitting_the_list_of_profiles_restores_the_terminal)
{
    sample_write(SAMPLE);
    struct pty *pty = start_on_pty(NULL);
    pty_wait_for_line(pty, SAMPLE, "export");
    pty_quit(pty);
}

TEST(a_failure_after_the_screen_was_taken_is_left_on_the_restored_terminal)
{
    sample_write(SAMPLE);
    struct pty *pty = start_on_pty(SAMPLE, "--gpu", "5");
    ck_assert_int_eq(pty_wait_for_exit(pty), 2);
    pty_assert_restored(pty);
    assert_contains(pty_screen(pty), "GPU 5");
    pty_free(pty);
}
