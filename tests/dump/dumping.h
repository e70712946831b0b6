/* Stands in for the driver's part in a core dump. */
#ifndef WL_TESTS_DUMP_DUMPING_H
#define WL_TESTS_DUMP_DUMPING_H

/* Makes the file `ready`, and waits for a request on the pipe that the driver's variables name. */
void dump_await_request(const char *ready);

/* Copies a dump to where those variables say, in DUMPER_DELAY_MS. If two copies overlap, it makes the file
 * "overlapped". */
void dump_copy(const char *source);

#endif
