/* The record that the scenarios write and the tests check: a writer's id, its count so far, and a proof of the two. */
#ifndef WL_TESTS_GPU_STAMP_H
#define WL_TESTS_GPU_STAMP_H

#define STAMP "id=%u n=%u proof=%u"
#define PROOF(id, n) (((id) * 2654435761U) ^ ((n) * 40503U + 7U))

enum { NO_GPU = 77, ENDLESS_THREADS = 4096, LAST_WORDS = 3 };

#endif
