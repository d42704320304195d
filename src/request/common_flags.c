/* The flags that commands share, and what each does to a request. */
#include "base/text.h"
#include "request/request.h"

static void apply_gpu(struct request *request, const struct argument *argument)
{
    vec_append(&request->scope.gpus, argument->numbers.at, argument->numbers.count);
}

static void apply_rank(struct request *request, const struct argument *argument)
{
    vec_append(&request->scope.ranks, argument->numbers.at, argument->numbers.count);
}

static void apply_trim(struct request *request, const struct argument *argument)
{
    request->scope.trimmed = true;
    request->scope.window = argument->span;
}

static void apply_nvtx(struct request *request, const struct argument *argument)
{
    vec_push(&request->scope.nvtx, text_trimmed(argument->text));
}

static void apply_filter(struct request *request, const struct argument *argument)
{
    scope_set_filter(&request->scope, argument->text);
}

static void apply_regex(struct request *request, const struct argument *argument)
{
    (void)argument;
    request->scope.regex = true;
}

static void apply_min_duration(struct request *request, const struct argument *argument)
{
    request->scope.min_duration_ns = argument->integer;
}

static void apply_no_cache(struct request *request, const struct argument *argument)
{
    (void)argument;
    request->load.use_cache = false;
}

static void apply_threads(struct request *request, const struct argument *argument)
{
    request->load.threads = (int)MIN(request->load.threads, argument->integer);
}

/* clang-format off */
const struct parameter_list scope_flags = {"Scope", (const struct parameter[]){
    {"gpu", PARAMETER_NUMBERS, "0,1", .help = "keep only these GPUs",
     .common = COMMON_LANES, .is_usual = true, .apply = apply_gpu},
    {"rank", PARAMETER_NUMBERS, "N", .help = "keep only these ranks of a job",
     .common = COMMON_LANES, .apply = apply_rank},
    {"trim", PARAMETER_SPAN, "START END", .help = "keep a time window: 1.5s, 200ms; 2 means 2s",
     .common = COMMON_TIME, .need = NEEDS_ALL_KINDS, .is_usual = true, .apply = apply_trim},
    {"iteration", PARAMETER_TEXT, "N|N-M|NAME",
     .help = "keep these steps; also first, last, slowest, typical",
     .common = COMMON_TIME, .need = NEEDS_STEPS, .is_usual = true},
    {"nvtx", PARAMETER_TEXT, "RANGE", .help = "keep what this NVTX range launches; repeat to nest",
     .repeats = true, .common = COMMON_EVENTS, .need = NEEDS_ALL_KINDS, .apply = apply_nvtx},
    {"filter", PARAMETER_TEXT, "PATTERN", .help = "keep events whose name has PATTERN, in any case",
     .common = COMMON_EVENTS, .is_usual = true, .apply = apply_filter},
    {"regex", PARAMETER_FLAG, .help = "read patterns as PCRE2 regular expressions",
     .apply = apply_regex},
    {"min-duration", PARAMETER_DURATION, "50us", .help = "keep events that last at least this long",
     .common = COMMON_EVENTS, .apply = apply_min_duration},
    {"bookmark", PARAMETER_TEXT, "NAME", .help = "use a bookmark's time window and filters",
     .common = COMMON_BOOKMARK, .need = NEEDS_STEPS},
    {"named-filter", PARAMETER_TEXT, "NAME", .help = "use a filter that is saved in the session",
     .common = COMMON_NAMED_FILTER, .need = NEEDS_ALL_KINDS},
    {"marker", PARAMETER_TEXT, "PATTERN", .help = "begin a step at each range, call or kernel so named",
     .need = NEEDS_STEPS},
    {"keep-marker", PARAMETER_FLAG, .help = "store --marker in the session for later commands",
     .writes = true},
    {0}}};

const struct parameter_list session_flags = {"Session", (const struct parameter[]){
    {"session", PARAMETER_TEXT, "DIR", .help = "the session directory (default: PROFILE.nsyscope)",
     .offer = OFFER_WITH_PATHS, .common = COMMON_SESSION},
    {0}}};

const struct parameter_list loading_flags = {"Loading", (const struct parameter[]){
    {"no-cache", PARAMETER_FLAG, .help = "neither read nor write the cache",
     .offer = OFFER_TO_SHELL, .common = COMMON_CACHE, .apply = apply_no_cache},
    {"partial", PARAMETER_FLAG, .help = "load only what --trim and --gpu need",
     .offer = OFFER_TO_SHELL, .common = COMMON_PARTIAL, .need = NEEDS_ALL_KINDS},
    {"threads", PARAMETER_INTEGER, "N", .help = "use at most N threads", .least = 1, .most = 4096,
     .offer = OFFER_TO_SHELL, .common = COMMON_THREADS, .apply = apply_threads},
    {0}}};

const struct parameter_list output_flags = {"Output", (const struct parameter[]){
    /* In the order of enum format. */
    {"format", PARAMETER_CHOICE, .choices = CHOICES("table", "csv", "json", "markdown"),
     .help = "the output format (default: table)", .offer = OFFER_TO_SHELL, .common = COMMON_FORMAT},
    {"limit", PARAMETER_INTEGER, "N", .help = "print at most N rows; 0 prints all",
     .most = INT64_MAX, .offer = OFFER_TO_SHELL, .common = COMMON_LIMIT},
    {"output", PARAMETER_TEXT, "FILE", .help = "write the output to FILE", .letter = 'o',
     .offer = OFFER_TO_SHELL, .common = COMMON_OUTPUT},
    {"ascii", PARAMETER_FLAG, .help = "draw with ASCII characters only",
     .offer = OFFER_TO_SHELL, .common = COMMON_ASCII},
    {"help", PARAMETER_FLAG, .help = "show this help", .letter = 'h', .offer = OFFER_TO_SHELL},
    {0}}};
/* clang-format on */
