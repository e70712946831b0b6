/* The tag, and the code that checks it. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "ring/cells.h"

enum { CELLS = 70, SEEDS = 2000 };

static uint32_t random_word(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static struct wl_seed random_seed(void)
{
    uint32_t first = random_word();

    return (struct wl_seed){first, random_word() | 1};
}

static void fill(struct wl_cell cells[CELLS], struct wl_seed seed, uint32_t position)
{
    for (uint32_t i = 0; i < CELLS; i++) {
        cells[i] = wl_cell_make(seed, position + i, random_word(), random_word(), i);
        cells[i].tag ^= i % 5 ? 0 : WL_TAG_HEAD;
    }
}

/* The output has exactly the room that is promised, so that a sanitizer sees a store beyond it. */
static void expect_run(const struct wl_cell *cells, size_t count, struct wl_seed seed, uint32_t position, size_t whole)
{
    uint32_t *fast = malloc(count * WL_CELL_BYTES + 1);
    uint32_t *portable = malloc(count * WL_CELL_BYTES + 1);
    bool agree = wl_cells_copy(fast, cells, count, seed, position) == whole &&
                 wl_cells_copy_portable(portable, cells, count, seed, position) == whole &&
                 memcmp(fast, portable, whole * WL_CELL_BYTES) == 0;

    for (size_t i = 0; agree && i < whole; i++)
        agree = memcmp(fast + i * WL_CELL_WORDS, cells[i].word, WL_CELL_BYTES) == 0;
    free(fast);
    free(portable);
    if (!agree)
        cr_assert_fail("%zu cells from position %#x, %zu of them whole", count, position, whole);
}

Test(cells, vector_and_portable_code_copy_runs_of_any_length_across_the_wrap)
{
    struct wl_cell cells[CELLS];

    for (uint32_t position = 0U - CELLS; position != 9; position++) {
        struct wl_seed seed = random_seed();
        fill(cells, seed, position);
        for (size_t count = 0; count <= CELLS; count++)
            expect_run(cells, count, seed, position, count);
    }
}

Test(cells, vector_and_portable_code_stop_at_any_changed_bit)
{
    struct wl_cell cells[CELLS];
    struct wl_seed seed = random_seed();

    fill(cells, seed, 77);
    for (size_t bit = 0; bit < 8 * sizeof cells; bit++) {
        ((unsigned char *)cells)[bit / 8] ^= (unsigned char)(1U << bit % 8);
        expect_run(cells, CELLS, seed, 77, bit / 8 / sizeof *cells);
        ((unsigned char *)cells)[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
}

static uint32_t signed_one(uint32_t signs, int index)
{
    return 0x3f800000U | (signs >> index & 1) << 31;
}

/* Counts the mixtures of two cells' words that pass at the later position without being the later cell. */
static unsigned passing_tears(struct wl_cell old, struct wl_cell new, struct wl_seed seed, uint32_t position)
{
    unsigned passed = 0;

    for (unsigned from_old = 1; from_old < 16; from_old++) {
        struct wl_cell torn = {.tag = from_old & 8 ? old.tag : new.tag};
        for (int i = 0; i < WL_CELL_WORDS; i++)
            torn.word[i] = from_old >> i & 1 ? old.word[i] : new.word[i];
        passed += memcmp(&torn, &new, sizeof torn) != 0 && wl_cell_is_whole(torn, seed, position);
    }
    return passed;
}

/* Trap: a linear tag passes torn cells, such as those of (x, y) and (-x, -y). */
Test(cells, no_tear_between_values_that_differ_only_in_sign_passes)
{
    unsigned passed = 0;

    for (int i = 0; i < SEEDS; i++) {
        struct wl_seed seed = random_seed();
        uint32_t position = random_word();
        for (uint32_t signs = 0; signs < 64; signs++)
            passed += passing_tears(
                wl_cell_make(seed, position - 4096, signed_one(signs, 0), signed_one(signs, 1), signed_one(signs, 2)),
                wl_cell_make(seed, position, signed_one(signs, 3), signed_one(signs, 4), signed_one(signs, 5)), seed,
                position);
    }
    cr_expect_eq(passed, 0);
}

/* A counter that moves with the position must not cancel it in the tag. */
Test(cells, no_tear_between_counters_a_lap_apart_passes)
{
    unsigned passed = 0;

    for (int i = 0; i < SEEDS; i++) {
        struct wl_seed seed = random_seed();
        for (uint32_t n = 0; n < 64; n++)
            passed += passing_tears(wl_cell_make(seed, n, n, n, 0), wl_cell_make(seed, n + 4096, n + 4096, n + 1, 0),
                                    seed, n + 4096);
    }
    cr_expect_eq(passed, 0);
}

/* Trap: zeroed memory can pass too. */
Test(cells, zeros_constants_and_cells_of_another_lap_or_ring_do_not_pass)
{
    unsigned passed = 0;

    for (int i = 0; i < SEEDS; i++) {
        struct wl_seed seed = random_seed();
        struct wl_cell cell = wl_cell_make(seed, 5, 1, 2, 3);
        passed += wl_cell_is_whole((struct wl_cell){0}, seed, 0);
        passed += wl_cell_is_whole((struct wl_cell){0}, (struct wl_seed){0, seed.last}, 0);
        passed += wl_cell_is_whole(cell, random_seed(), 5);
        for (uint32_t n = 1; n < 256; n++) {
            uint32_t word = n * 0x01010101U;
            passed += wl_cell_is_whole((struct wl_cell){0}, seed, n);
            passed += wl_cell_is_whole((struct wl_cell){{word, word, word}, word}, seed, n);
            passed += wl_cell_is_whole(cell, seed, 5 + n * 4096);
        }
    }
    cr_expect_eq(passed, 0);
}
