/* PyTorch's traces. */
#include "base/file.h"
#include "base/memory.h"
#include "fuzz.h"

void fuzz_trace(const uint8_t *bytes, size_t size)
{
    static const char *const uses[] = {"diagnose",
                                       "doctor",
                                       "report operators",
                                       "report samples --idle",
                                       "report calls --by caller",
                                       "report memory --by range",
                                       "report nccl",
                                       "report critical",
                                       "export trace -o cut.json",
                                       "render --keys 'U / aten::mm Enter Enter q o o b s s'"};
    fuzz_write("input.json", bytes, size);
    if (fuzz_command("%s input.json --no-cache --threads 1",
                     uses[fuzz_pick(bytes, size, LENGTH(uses))]) == 0 &&
        file_is_in(".", "cut.json"))
        fuzz_require(fuzz_command("info cut.json --no-cache --threads 1") == 0, "a cut opens");
    remove("cut.json");
    file_remove_tree("input.json.nsyscope");
    file_remove_tree("cut.json.nsyscope");
}
