#include "base/mapping.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/memory.h"

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};

/* These are global because a signal handler is handed no context. */
static struct mapping *guarded;
static struct sigaction before[LENGTH(faults)];
/* One thread may load a profile while another closes one. */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

struct mapping *mapping_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    void *bytes = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_uid == geteuid())
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED) {
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    struct mapping *mapping = memory_zeroed(1, sizeof *mapping);
    *mapping = (struct mapping){.bytes = bytes,
                                .size = (size_t)status.st_size,
                                .descriptor = descriptor,
                                .path = memory_text(path)};
    return mapping;
}

void mapping_close(struct mapping *mapping)
{
    if (!mapping)
        return;
    pthread_mutex_lock(&changing);
    struct mapping **link = &guarded;
    while (*link && *link != mapping)
        link = &(*link)->next;
    if (*link)
        *link = mapping->next;
    pthread_mutex_unlock(&changing);
    munmap(mapping->bytes, mapping->size);
    close(mapping->descriptor);
    free(mapping->path);
    free(mapping);
}

bool mapping_is_intact(const struct mapping *mapping)
{
    struct stat status;
    return fstat(mapping->descriptor, &status) == 0 && (size_t)status.st_size == mapping->size &&
           XXH3_64bits(mapping->bytes + mapping->checked_from,
                       mapping->size - mapping->checked_from) == mapping->checksum;
}

static void on_fault(int number, siginfo_t *cause, void *context)
{
    (void)context;
    for (const struct mapping *mapping = guarded; mapping && cause->si_code > 0;
         mapping = mapping->next) {
        bool is_unreadable = number == SIGBUS &&
                             (uintptr_t)cause->si_addr - (uintptr_t)mapping->bytes < mapping->size;
        if (is_unreadable || !mapping_is_intact(mapping)) {
            unlink(mapping->path);
            memory_give_up("nsyscope: the index cache was damaged, and has been removed\n"
                           "  run the command again\n");
        }
    }
    for (size_t i = 0; i < LENGTH(faults); i++)
        if (faults[i] == number)
            sigaction(number, &before[i], NULL);
    raise(number);
}

void mapping_guard(struct mapping *mapping)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    pthread_mutex_lock(&changing);
    for (size_t i = 0; i < LENGTH(faults); i++) {
        struct sigaction old;
        if (sigaction(faults[i], &action, &old) == 0 && old.sa_sigaction != on_fault)
            before[i] = old;
    }
    mapping->next = guarded;
    guarded = mapping;
    pthread_mutex_unlock(&changing);
}
