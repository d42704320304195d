/*
 * Which words of a command may be shared. A word is shown only if it has one of a few shapes that
 * a secret does not have, so an option that nobody has heard of is safe too. Only the words are
 * looked at, which makes the answer the same on every machine.
 */
#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "session/run.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* What version 0.1.0 recorded in the place of a value. */
#define FORMER_MARK "[secret]"

enum { MOST_NUMBER_DIGITS = 5, MOST_NAME_DIGITS = 3, LONGEST_NAME = 48 };

static const char launchers[] = "python python3 torchrun accelerate deepspeed mpirun mpiexec srun "
                                "env sh bash uv numactl taskset";

static const char common_words[] =
    "true false yes no on off none auto all default run launch train test eval serve "
    "cpu gpu cuda nccl gloo mpi fp4 fp8 fp16 bf16 tf32 fp32 fp64 int4 int8 float16 bfloat16 "
    "float32 half float double "
    /* Values of the options of nsys. */
    "nvtx osrt cublas cudnn ucx openmp node graph stop stop-shutdown repeat repeat-shutdown "
    "cudaProfilerApi process-tree system-wide autograd-nvtx primary";

static const char file_suffixes[] = "py sh js jl yaml yml json jsonl toml cfg ini txt csv npy "
                                    "parquet pt pth ckpt safetensors onnx engine bin out";

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list; *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        if (size == length && !strncasecmp(at, word, length))
            return true;
        at += size;
    }
    return false;
}

/* 512, -1, 0.001, 3e-4, 16k and 3x224x224. A long number may be a code. */
static bool is_short_number(const char *text, size_t length)
{
    const char *end = text + length;
    const char *at = text + (*text == '-');
    size_t digits = 0;
    if (at >= end || !isdigit((unsigned char)*at))
        return false;
    for (; at < end; at++) {
        bool is_unit = at + 1 == end && strchr("kKmMgGbBs%", *at);
        if (*at == 'x')
            digits = 0;
        else if (isdigit((unsigned char)*at))
            digits += digits || *at != '0';
        else if (!is_unit && !strchr(".e-", *at))
            return false;
        if (digits > MOST_NUMBER_DIGITS)
            return false;
    }
    return length <= strlen("64x3x1024x1024");
}

/* One number or common word, or several with commas or colons: "cuda,nvtx" and "repeat:3". */
static bool is_plain_list(const char *text)
{
    enum { MOST_ITEMS = 8 };
    for (int items = 0; items < MOST_ITEMS; items++) {
        size_t length = strcspn(text, ",:");
        if (!is_short_number(text, length) && !is_listed(common_words, text, length))
            return false;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return false;
}

static bool is_path(const char *text)
{
    return *text && !text[strspn(text, LETTERS DIGITS "_-./+")];
}

/* A path with no known suffix is withheld, as one key in 64 starts with a slash. */
static bool names_a_file(const char *text)
{
    const char *dot = strrchr(file_name(text), '.');
    if (!is_path(text))
        return false;
    if (text_starts_with(text, "./") || text_starts_with(text, "../"))
        return true;
    return dot && is_listed(file_suffixes, dot + 1, strlen(dot + 1));
}

static bool is_launcher(const char *word)
{
    return is_path(word) && is_listed(launchers, file_name(word), strcspn(file_name(word), "."));
}

static bool is_harmless(const char *value)
{
    return !*value || is_plain_list(value) || names_a_file(value) || is_launcher(value);
}

/* Of an option or a setting: "max-tokens", "model.lr" and "OMP_NUM_THREADS". */
static bool is_name(const char *text, size_t length)
{
    size_t digits = 0;
    for (size_t i = 0; i < length; i++)
        digits += isdigit((unsigned char)text[i]) != 0;
    return isalpha((unsigned char)*text) && length <= LONGEST_NAME && digits <= MOST_NAME_DIGITS &&
           strspn(text, LETTERS DIGITS "_-.") >= length;
}

/* A weak password can look like a harmless value, so nothing is shown under such a name. */
static bool names_a_secret(const char *name, size_t length)
{
    static const char *const ends[] = {"pass", "passwd", "password", "passphrase", "pw",  "pwd",
                                       "pin",  "token",  "secret",   "auth",       "key", "otp"};
    for (size_t i = 0; i < LENGTH(ends); i++) {
        size_t size = strlen(ends[i]);
        if (length >= size && !strncasecmp(name + length - size, ends[i], size))
            return true;
    }
    return false;
}

/* A value; or NAME=VALUE, with or without two dashes. */
static char *share_setting(const char *word)
{
    const char *name = word + (text_starts_with(word, "--") ? 2 : 0);
    size_t length = strcspn(name, "=");
    const char *value = name + length + (name[length] == '=');
    if (!is_name(name, length) || (name == word && !name[length]))
        return memory_text(is_harmless(word) ? word : RUN_WITHHELD);
    if (!name[length])
        return memory_text(word);
    /* Base64 ends in one or two equals signs. */
    if (name == word && (!*value || *value == '='))
        return memory_text(RUN_WITHHELD);
    if (is_harmless(value) && !names_a_secret(name, length))
        return memory_text(word);
    return memory_format("%.*s" RUN_WITHHELD, (int)(value - word), word);
}

/* -v, -np and -j8 are shown. In a longer one, the rest may be the value, as in -pPASSWORD. */
static char *share_short_option(const char *word)
{
    const char *rest = word + 2;
    bool is_second_letter = isalpha((unsigned char)*rest) && !rest[1];
    bool is_small_number = strlen(rest) <= 2 && !rest[strspn(rest, DIGITS)];
    if (is_second_letter || is_small_number)
        return memory_text(word);
    return memory_format("%.2s" RUN_WITHHELD, word);
}

/* As in python -m torch.distributed.run. */
static bool is_module(const vec_text *words, size_t index)
{
    const char *word = words->at[index];
    if (index < 2 || strcmp(words->at[index - 1], "-m") != 0 || !is_name(word, strlen(word)))
        return false;
    size_t program = index - 2;
    while (program && *words->at[program] == '-')
        program--;
    return is_launcher(words->at[program]);
}

static char *share_word(const vec_text *words, size_t index, bool is_command)
{
    const char *word = words->at[index];
    const char *before = index ? words->at[index - 1] : "";
    bool follows_secret =
        *before == '-' && !strchr(before, '=') && names_a_secret(before, strlen(before));
    if (is_command && index == 0 && is_path(word))
        return memory_text(word);
    if (!strcmp(word, "--") || !strcmp(word, "-") || is_module(words, index))
        return memory_text(word);
    if (follows_secret && !text_starts_with(word, "--"))
        return memory_text(RUN_WITHHELD);
    if (*word == '-' && isalpha((unsigned char)word[1]))
        return share_short_option(word);
    return share_setting(word);
}

void run_share_words(vec_text *shared, const vec_text *words, bool is_command)
{
    for (size_t i = 0; i < words->count; i++)
        vec_push(shared, share_word(words, i, is_command));
}

bool run_withholds(const vec_text *words)
{
    vec_each (word, words)
        if (strstr(*word, RUN_WITHHELD) || strstr(*word, FORMER_MARK))
            return true;
    return false;
}
