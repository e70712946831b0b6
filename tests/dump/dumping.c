#include "dumping.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char *expand(const char *variable)
{
    char *path = NULL, host[256] = "";
    size_t size;
    FILE *out = open_memstream(&path, &size);

    gethostname(host, sizeof host - 1);
    for (const char *at = getenv(variable); at && *at; at++) {
        if (*at != '%')
            fputc(*at, out);
        else if (*++at == 'h')
            fputs(host, out);
        else
            fprintf(out, "%ld", *at == 'p' ? (long)getpid() : (long)time(NULL));
    }
    fclose(out);
    return path;
}

void dump_await_request(const char *ready)
{
    char *path = expand("CUDA_COREDUMP_PIPE"), byte;
    int pipe = mkfifo(path, 0600) == 0 ? open(path, O_RDWR) : -1;

    free(path);
    if (pipe < 0 || creat(ready, 0600) < 0 || read(pipe, &byte, 1) != 1)
        exit(2);
}

void dump_copy(const char *source)
{
    char *path = expand("CUDA_COREDUMP_FILE");
    const char *delay_ms = getenv("DUMPER_DELAY_MS");
    FILE *from = fopen(source, "r"), *to = fopen(path, "w");

    free(path);
    if (!from || !to)
        exit(2);
    if (mkdir("copying", 0700) != 0)
        close(creat("overlapped", 0600));
    for (unsigned long left_ms = delay_ms ? strtoul(delay_ms, NULL, 10) : 0; left_ms > 0; left_ms--)
        usleep(1000);
    for (int byte; (byte = fgetc(from)) != EOF;)
        fputc(byte, to);
    fclose(from);
    fclose(to);
    rmdir("copying");
}
