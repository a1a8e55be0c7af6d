/* Preloaded, it makes each call on a file under SLOW_FILES take 1 ms longer, as on a cluster's file system. */

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 4096 };
static _Atomic char is_slow[MOST_DESCRIPTORS];

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int waited_for_path(const char *path) {
    const char *folder = getenv("SLOW_FILES");
    /* The C library declares the path as never null, but Rust tries statx out with none. */
    const char *volatile given = path;
    int is_under = given && strncmp(given, folder, strlen(folder)) == 0;
    if (is_under) usleep(1000);
    return is_under;
}

static void wait_for_descriptor(int descriptor) {
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS && is_slow[descriptor]) usleep(1000);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int is_under = waited_for_path(path), descriptor = NEXT(open64)(path, flags, va_arg(rest, int));
    va_end(rest);
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS) is_slow[descriptor] = is_under;
    return descriptor;
}

ssize_t read(int descriptor, void *buffer, size_t size) {
    wait_for_descriptor(descriptor);
    return NEXT(read)(descriptor, buffer, size);
}

int close(int descriptor) {
    wait_for_descriptor(descriptor);
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS) is_slow[descriptor] = 0;
    return NEXT(close)(descriptor);
}

int statx(int directory, const char *path, int flags, unsigned mask, struct statx *facts) {
    waited_for_path(path);
    return NEXT(statx)(directory, path, flags, mask, facts);
}

/* It stands for the calls that list and close the directory too. */
DIR *opendir(const char *path) {
    if (waited_for_path(path)) usleep(3000);
    return NEXT(opendir)(path);
}
