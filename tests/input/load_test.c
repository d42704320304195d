/* A file is hashed once for each open, and one that changes meanwhile is still refused. */
#include "input/load.h"

#include "support/inspect.h"
#include "support/program.h"
#include "support/sample.h"

static const char *content_after_load(const struct identity *known)
{
    struct error error;
    struct profile *profile = input_load(SAMPLE, known, &(struct load_options){0}, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    const char *content = kept(memory_text(profile->identity.content));
    profile_free(profile);
    return content;
}

TEST(a_known_identity_is_trusted_only_while_the_file_is_settled_and_unchanged)
{
    struct identity real;
    sample_write(SAMPLE);
    ck_assert(identity_read(&real, SAMPLE, &(struct error){0}));
    struct identity known = real;
    snprintf(known.content, sizeof known.content, "not hashed again");
    known.is_settled = true;
    ck_assert_str_eq(content_after_load(&known), "not hashed again");
    known.is_settled = false;
    ck_assert_str_eq(content_after_load(&known), real.content);
    known.is_settled = true;
    known.changed_ns--;
    ck_assert_str_eq(content_after_load(&known), real.content);
}

TEST(a_file_that_changes_while_it_is_read_is_refused)
{
    struct error error;
    struct identity known;
    sample_write(SAMPLE);
    write_text_file("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025\n[END]");
    stand_in_for_nsys("while [ \"$1\" != --output ]; do shift; done\n"
                      "cp " SAMPLE " \"$2\" && echo ' [END]' >>run.nsys-rep");
    ck_assert(identity_read(&known, "run.nsys-rep", &error));
    known.is_settled = true;
    ck_assert_ptr_null(
        input_load("run.nsys-rep", &known, &(struct load_options){.may_run_nsys = true}, &error));
    assert_contains(error.message, "changed while it was being read");
}
