/* A console whose stdout and stderr are files in a sandbox, and a log to feed it. */
#ifndef WL_TESTS_CONSOLE_RIG_H
#define WL_TESTS_CONSOLE_RIG_H

#include <criterion/criterion.h>
#include <string.h>
#include <warplog/levels.h>

#include "console/console.h"
#include "support/builder.h"
#include "support/command.h"

enum {
    SITE_PRINTF = 1, /* "line %d\n" */
    SITE_INFO,       /* "info %d" */
    SITE_WARN,       /* "warn %d" */
    SITE_INDEX,      /* CHECK_INDEX(i, n) */
    SITE_MARK
};

extern struct wl_console *console;
extern struct builder blocks;

void rig_up(void);
void rig_down(void);

/* Hands over the blocks so far. */
void submit(void);

/* Submits a site's records for the values from 0 up to a count that is a multiple of 32. */
void submit_numbers(uint32_t site, uint32_t count);

/* Adds the failures of threads 16 to 255 at SITE_INDEX. */
void add_failures(void);

/* What has been written so far. */
const char *out(void);
const char *err(void);

const char *report(void);

/* Waits up to ten seconds for text to appear in a file. */
bool appears(const char *path, const char *text);

#endif
