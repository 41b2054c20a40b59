/* Scrubbing changes only the unused bytes of a page, and only if it is surely a b-tree page. */
#include "store/sqlite/scrub.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "promises/proof/dice.h"
#include "support/unit.h"

enum {
    SIZE = 512,
    FEW_PAGES = 1000,
};

/* A leaf of a table. Its unused bytes hold `filler`. */
static uint8_t *new_leaf(uint8_t filler)
{
    static const uint8_t header[] = {13, 1, 240, 0, 2, 1, 233, 2, 1, 233, 1, 250};
    const uint8_t content[] = {
        3,      1,      'a', 'b', 'c', /* a cell, at 489 */
        filler, filler,                /* a fragment */
        0,      0,      0,   10,  filler, filler, filler, filler, filler, filler, /* a freeblock */
        4,      2,      'd', 'e', 'f',    'g', /* a cell, at 506 */
    };
    uint8_t *page = memory_new(SIZE);
    memset(page, filler, SIZE);
    memcpy(page, header, sizeof header);
    memcpy(page + SIZE - sizeof content, content, sizeof content);
    return page;
}

static void the_gap_the_freeblocks_and_the_fragments_are_zeroed(UNIT_STATE)
{
    uint8_t *page = new_leaf('x'), *wanted = new_leaf(0), clean[SIZE];
    assert_true(scrub_page(page, SIZE, FEW_PAGES, clean));
    assert_memory_equal(clean, wanted, SIZE);
    free(page);
    free(wanted);
}

static void a_page_that_could_be_an_overflow_page_is_left_alone(UNIT_STATE)
{
    const int64_t next_page = 0x0D01F000; /* as its first four bytes read */
    uint8_t *page = new_leaf('x'), clean[SIZE];
    assert_true(scrub_page(page, SIZE, next_page - 1, clean));
    assert_false(scrub_page(page, SIZE, next_page, clean));
    free(page);
}

/* It also reads as an empty inner page of an index. */
static void so_is_a_pointer_map(UNIT_STATE)
{
    uint8_t page[SIZE] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 5, 0, 0, 0, 7}, clean[SIZE];
    assert_false(scrub_page(page, SIZE, FEW_PAGES, clean));
}

static void so_is_a_page_with_any_flaw(UNIT_STATE)
{
    static const struct {
        size_t at;
        uint8_t byte;
    } flaws[] = {
        {0, 12},   /* no such kind */
        {2, 254},  /* a freeblock runs over the end */
        {4, 1},    /* a cell has no pointer */
        {4, 255},  /* the pointers run into the cells */
        {5, 3},    /* the cells begin after the end */
        {6, 234},  /* a cell is in the gap */
        {7, 1},    /* the fragments do not add up */
        {11, 233}, /* two pointers to one cell */
        {489, 6},  /* a cell runs into a freeblock */
        {496, 1},  /* the freeblocks are out of order */
        {499, 3},  /* a freeblock is shorter than its header */
        {506, 5},  /* a cell runs over the end */
    };
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        uint8_t *page = new_leaf('x'), clean[SIZE];
        page[flaws[i].at] = flaws[i].byte;
        if (scrub_page(page, SIZE, FEW_PAGES, clean))
            fail_msg("flaw %zu went unnoticed", i);
        free(page);
    }
}

/* The sanitizers see any read or write outside the page. */
static void random_damage_never_changes_the_header_or_makes_a_byte_other_than_zero(UNIT_STATE)
{
    dice_seed(1);
    for (int i = 0; i < 50000; i++) {
        uint8_t *page = new_leaf(0xFF), clean[SIZE];
        page[0] = (const uint8_t[]){2, 5, 10, 13}[dice_roll(4)];
        for (int harms = dice_roll(4); harms > 0; harms--)
            page[(SIZE - 24 + dice_roll(40)) % SIZE] = (uint8_t)dice_roll(256);
        if (scrub_page(page, SIZE, FEW_PAGES, clean)) {
            assert_memory_equal(clean, page, 8);
            for (size_t at = 0; at < SIZE; at++)
                assert_true(clean[at] == page[at] || clean[at] == 0);
        }
        free(page);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gap_the_freeblocks_and_the_fragments_are_zeroed),
        cmocka_unit_test(a_page_that_could_be_an_overflow_page_is_left_alone),
        cmocka_unit_test(so_is_a_pointer_map),
        cmocka_unit_test(so_is_a_page_with_any_flaw),
        cmocka_unit_test(random_damage_never_changes_the_header_or_makes_a_byte_other_than_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
