#include "promises/proof/dice.h"

#include <sodium.h>

#include "base/id.h"

/* Two streams, so that a change in how often the server draws does not change the test's draws. */
static uint64_t test_state, server_state;

/* SplitMix64 */
static uint32_t draw(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)(bits >> 32);
}

static const char *server_name(void)
{
    return "seeded";
}

static uint32_t server_number(void)
{
    return draw(&server_state);
}

static void server_bytes(void *const bytes, const size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)server_number();
}

void dice_seed_server(uint64_t seed)
{
    static randombytes_implementation seeded = {
        .implementation_name = server_name, .random = server_number, .buf = server_bytes};
    randombytes_set_implementation(&seeded);
    id_init();
    server_state = ~seed;
}

void dice_seed(uint64_t seed)
{
    test_state = seed;
    dice_seed_server(seed);
}

int dice_roll(int count)
{
    return (int)(draw(&test_state) % (uint32_t)count);
}

bool dice_chance(uint32_t percent)
{
    return draw(&test_state) % 100 < percent;
}
