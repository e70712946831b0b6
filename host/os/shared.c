#include "os/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int map(struct wl_shared *shared, size_t size, int protection, int flags)
{
    void *bytes = mmap(NULL, size, protection, flags, shared->descriptor, 0);

    if (bytes == MAP_FAILED)
        return -errno;
    shared->bytes = bytes;
    shared->size = size;
    return 0;
}

/* In a program started with stdout closed, its printf would otherwise write into the file. */
static int move_above_console(struct wl_shared *shared)
{
    if (shared->descriptor > STDERR_FILENO)
        return 0;
    int moved = fcntl(shared->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return -errno;
    close(shared->descriptor);
    shared->descriptor = moved;
    return 0;
}

/* Allocates the pages now: touching a hole in a full tmpfs is a SIGBUS. */
static int fill_file(int descriptor, size_t size, const void *head, size_t head_size)
{
    struct rlimit limit;
    int error = 0;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return -EFBIG; /* trying would raise SIGXFSZ */
    if (fchmod(descriptor, 0600) != 0 || flock(descriptor, LOCK_EX) != 0)
        return -errno;
    ssize_t written = pwrite(descriptor, head, head_size, 0);
    if (written != (ssize_t)head_size)
        return written < 0 ? -errno : -ENOSPC;
    while ((error = posix_fallocate(descriptor, 0, (off_t)size)) == EINTR) {}
    return -error;
}

int wl_shared_make(struct wl_shared *shared, const char *path, size_t size, const void *head, size_t head_size)
{
    int error = 0;

    *shared = (struct wl_shared){.descriptor = -1};
    if (path) {
        shared->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (shared->descriptor < 0)
            return -errno;
        error = move_above_console(shared);
    }
    if (path && !error) {
        error = fill_file(shared->descriptor, size, head, head_size);
    }
    if (!error)
        error =
            map(shared, size, PROT_READ | PROT_WRITE, MAP_POPULATE | (path ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS));
    if (!error) {
        madvise(shared->bytes, size, MADV_DONTFORK);
    } else if (path) {
        unlink(path);
        wl_shared_close(shared);
    }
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
        error = map(shared, (size_t)status.st_size, PROT_READ, MAP_SHARED);
    if (error)
        wl_shared_close(shared);
    return error;
}

bool wl_shared_maker_is_alive(const struct wl_shared *shared)
{
    if (shared->descriptor < 0)
        return false;
    if (flock(shared->descriptor, LOCK_SH | LOCK_NB) != 0)
        return true;
    flock(shared->descriptor, LOCK_UN);
    return false;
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
