#include "command/registry.h"

static const struct column columns[] = {
    {"name", "report", VALUE_TEXT, false},
    {"summary", "gives", VALUE_TEXT, false},
};

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)request, (void)error;
    result_set_columns(result, columns, LENGTH(columns));
    for (const struct command *const *each = registry; *each; each++)
        if (command_variant(*each, "report"))
            result_add_row(result,
                           (struct value[]){value_of_text(command_variant(*each, "report")),
                                            value_of_text((*each)->summary)},
                           NULL);
    return true;
}

const struct command report_command = {
    .name = "report",
    .summary = "list the reports",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run,
};
