#include "trace/format.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

bool file_sample_take(struct file_sample *sample, const char *path, struct error *error)
{
    *sample = (struct file_sample){.path = path};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    bool taken = false;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        file_failed(error, "open", path);
    } else if (!S_ISREG(status.st_mode)) {
        error_set(error, ERROR_FAILED, "%s is a %s, not a profile", path,
                  S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
        if (S_ISDIR(status.st_mode))
            error_set_hint(error, "a folder opens as a job only if it has one trace of each rank, "
                                  "or one rankN.sqlite; else name the job's files, which nsyscope "
                                  "list shows");
    } else {
        sample->size = status.st_size;
        off_t tail = MAX(status.st_size - (off_t)sizeof sample->tail, 0);
        taken = (pread(descriptor, sample->head, sizeof sample->head, 0) >= 0 &&
                 pread(descriptor, sample->tail, sizeof sample->tail, tail) >= 0) ||
                file_failed(error, "read", path);
    }
    if (descriptor >= 0)
        close(descriptor);
    return taken;
}

bool format_accepts(const struct input_format *format, const char *path)
{
    struct file_sample sample;
    return file_sample_take(&sample, path, ERROR_IGNORED) && format->recognises(&sample) &&
           (!format->check || format->check(&sample, ERROR_IGNORED));
}

bool format_refuse(const struct input_format *format, const char *path, const char *feature,
                   struct error *error)
{
    return error_usage(error, "%s is %s, and %s does not work on those", path, format->title,
                       feature);
}
