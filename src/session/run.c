#include "session/run.h"

#include <ctype.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"

bool run_keeps_variable(const char *name)
{
    static const char *const names[] = {
        "CUDA_VISIBLE_DEVICES",
        "CUDA_DEVICE_ORDER",
        "CUDA_DEVICE_MAX_CONNECTIONS",
        "CUDA_LAUNCH_BLOCKING",
        "CUDA_MODULE_LOADING",
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NCCL_ALGO",
        "NCCL_PROTO",
        "NCCL_P2P_DISABLE",
        "NCCL_IB_DISABLE",
        "NCCL_MIN_NCHANNELS",
        "NCCL_MAX_NCHANNELS",
        "NVIDIA_TF32_OVERRIDE",
        "PYTORCH_CUDA_ALLOC_CONF",
        "PYTORCH_ALLOC_CONF",
    };
    for (size_t i = 0; i < LENGTH(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

json_t *run_store_environment(char *const environment[])
{
    json_t *object = json_object();
    for (; *environment; environment++) {
        char *name = memory_text_part(*environment, strcspn(*environment, "="));
        if (run_keeps_variable(name) && strchr(*environment, '='))
            json_object_set_new(object, name, document_text(strchr(*environment, '=') + 1));
        free(name);
    }
    return object;
}

static bool ends_with(const char *name, size_t length, const char *end)
{
    return length >= strlen(end) && !strncasecmp(name + length - strlen(end), end, strlen(end));
}

/* "--api-key", "HF_TOKEN" and "db.password"; not "--max-tokens", "--tokenizer" or "--eos-token". */
static bool names_a_secret(const char *name, size_t length)
{
    static const char *const ends[] = {"token",       "secret",     "password",
                                       "passwd",      "passphrase", "credential",
                                       "credentials", "auth",       "key"};
    static const char *const harmless[] = {"eos",   "bos",  "pad",   "unk",    "mask",
                                           "sep",   "cls",  "stop",  "per",    "sort",
                                           "label", "text", "input", "output", "metric"};
    for (size_t i = 0; i < LENGTH(ends); i++) {
        if (!ends_with(name, length, ends[i]))
            continue;
        length -= strlen(ends[i]);
        length -= length && !isalnum((unsigned char)name[length - 1]);
        for (size_t n = 0; n < LENGTH(harmless); n++)
            if (ends_with(name, length, harmless[n]))
                return false;
        return true;
    }
    return false;
}

/* How long the secret is that starts at `at`, or 0. */
static size_t secret_length(const char *word, const char *at, char *const environment[])
{
    enum { SHORTEST_SECRET = 8, SHORTEST_TOKEN = 20 };
    static const char *const prefixes[] = {"hf_",    "sk-",   "ghp_", "gho_",  "github_pat_",
                                           "glpat-", "xoxb-", "AKIA", "nvapi-"};
    size_t value = strcspn(at, " \t\r\n&;");
    if (at > word && (at[-1] == '=' || at[-1] == ' ')) {
        const char *name = at - 1;
        while (name > word && (isalnum((unsigned char)name[-1]) || strchr("_-.", name[-1])))
            name--;
        if ((at[-1] == '=' || *name == '-') && names_a_secret(name, (size_t)(at - 1 - name)))
            return value;
    }
    size_t user = strcspn(at, "@/ ");
    if (at - word >= 3 && !strncmp(at - 3, "://", 3) && at[user] == '@')
        return user;
    size_t token = strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    for (size_t i = 0; i < LENGTH(prefixes) && (at == word || strchr(" =:\"'", at[-1])); i++)
        if (text_starts_with(at, prefixes[i]) && token >= SHORTEST_TOKEN && token == value &&
            strcspn(at, "0123456789") < token)
            return token;
    for (; *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (equals && equals[1] == *at && strlen(equals + 1) >= SHORTEST_SECRET &&
            names_a_secret(*environment, (size_t)(equals - *environment)) &&
            text_starts_with(at, equals + 1))
            return strlen(equals + 1);
    }
    return 0;
}

json_t *run_store_words(const vec_text *words, char *const environment[], bool *has_secret)
{
    json_t *array = json_array();
    struct buffer safe = {0};
    vec_each (word, words) {
        const char *flag = word > words->at ? word[-1] : "";
        bool is_value = *flag == '-' && !strchr(flag, '=') && names_a_secret(flag, strlen(flag)) &&
                        !text_starts_with(*word, "--");
        buffer_cut(&safe, 0);
        for (const char *at = *word; *at;) {
            size_t length = is_value ? strlen(at) : secret_length(*word, at, environment);
            buffer_add_bytes(&safe, length ? RUN_SECRET : at, length ? strlen(RUN_SECRET) : 1);
            *has_secret = *has_secret || length;
            at += MAX(length, 1);
        }
        json_array_append_new(array, document_text(buffer_text(&safe)));
    }
    buffer_free(&safe);
    return array;
}
