#include "os/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

static int map(struct wl_shared *shared, int descriptor, size_t size, int protection, int flags)
{
    void *bytes = mmap(NULL, size, protection, flags, descriptor, 0);

    if (bytes == MAP_FAILED)
        return -errno;
    shared->bytes = bytes;
    shared->size = size;
    return 0;
}

struct head {
    const void *bytes;
    size_t size;
};

static int lock_and_head(int descriptor, struct head head)
{
    if (fchmod(descriptor, 0600) != 0 || flock(descriptor, LOCK_EX) != 0)
        return -errno;
    ssize_t written = pwrite(descriptor, head.bytes, head.size, 0);
    return written == (ssize_t)head.size ? 0 : written < 0 ? -errno : -ENOSPC;
}

/* The file gets its name only once it has its lock and its head, so that a kill cannot leave one without. It needs
 * O_TMPFILE and /proc. Returns the descriptor, or -1. */
static int create_whole(const char *path, struct head head)
{
    char name[PATH_MAX];
    const char *slash = strrchr(path, '/');

    snprintf(name, sizeof name, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    int descriptor = wl_above_console(open(name, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600));
    if (descriptor < 0)
        return -1;
    snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    if (lock_and_head(descriptor, head) == 0 && linkat(AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

/* Returns the descriptor or a negative errno. */
static int create_plainly(const char *path, struct head head)
{
    int descriptor = wl_above_console(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (descriptor < 0)
        return -errno;
    int error = lock_and_head(descriptor, head);
    if (error) {
        unlink(path);
        close(descriptor);
    }
    return error ? error : descriptor;
}

static bool are_one_file(int first, int second)
{
    struct stat a;
    struct stat b;

    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Allocates the pages now: touching a hole in a full tmpfs is a SIGBUS. It maps through the name if it can, so that
 * the process's maps show that. */
static int fill_and_map(struct wl_shared *shared, const char *path, size_t size)
{
    int error = 0;

    while ((error = posix_fallocate(shared->descriptor, 0, (off_t)size)) == EINTR) {}
    if (error)
        return -error;
    int named = wl_above_console(open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    error = map(shared, are_one_file(named, shared->descriptor) ? named : shared->descriptor, size,
                PROT_READ | PROT_WRITE, MAP_POPULATE | MAP_SHARED);
    if (named >= 0)
        close(named);
    return error;
}

static int make_file(struct wl_shared *shared, const char *path, size_t size, struct head head)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return -EFBIG; /* trying would raise SIGXFSZ */
    int descriptor = create_whole(path, head);
    if (descriptor < 0 && (descriptor = create_plainly(path, head)) < 0)
        return descriptor;
    shared->descriptor = descriptor;
    int error = fill_and_map(shared, path, size);
    if (error) {
        unlink(path);
        wl_shared_close(shared);
    }
    return error;
}

int wl_shared_make(struct wl_shared *shared, const char *path, size_t size, const void *head, size_t head_size)
{
    *shared = (struct wl_shared){.descriptor = -1};
    int error = path ? make_file(shared, path, size, (struct head){head, head_size})
                     : map(shared, -1, size, PROT_READ | PROT_WRITE, MAP_POPULATE | MAP_PRIVATE | MAP_ANONYMOUS);
    if (!error)
        madvise(shared->bytes, size, MADV_DONTFORK);
    return error;
}

int wl_shared_open(struct wl_shared *shared, const char *path)
{
    struct stat status;
    int error = 0;

    *shared = (struct wl_shared){.descriptor = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    if (shared->descriptor < 0 || fstat(shared->descriptor, &status) != 0)
        error = -errno;
    else if (status.st_uid != geteuid())
        error = -EPERM;
    else if (!S_ISREG(status.st_mode) || status.st_size == 0)
        error = -EBADMSG;
    else
        error = map(shared, shared->descriptor, (size_t)status.st_size, PROT_READ, MAP_SHARED);
    if (error)
        wl_shared_close(shared);
    return error;
}

bool wl_shared_maker_is_alive(const struct wl_shared *shared)
{
    return shared->descriptor >= 0 && wl_file_is_locked(shared->descriptor);
}

int wl_shared_claim(const struct wl_shared *shared)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status;

    if (fcntl(shared->descriptor, F_OFD_SETLK, &lock) != 0)
        return errno == EACCES ? -EAGAIN : -errno;
    if (fstat(shared->descriptor, &status) != 0)
        return -errno;
    return status.st_nlink == 0 ? -ENOENT : 0;
}

void wl_shared_let_go(struct wl_shared *shared)
{
    if (shared->descriptor >= 0)
        close(shared->descriptor);
    shared->descriptor = -1;
}

void wl_shared_close(struct wl_shared *shared)
{
    if (shared->bytes)
        munmap(shared->bytes, shared->size);
    shared->bytes = NULL;
    wl_shared_let_go(shared);
}
