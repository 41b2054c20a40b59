/* Seeded randomness, so that a run can be repeated. */
#ifndef RESTANTE_PROOF_DICE_H
#define RESTANTE_PROOF_DICE_H

#include <stdbool.h>
#include <stdint.h>

/* Also seeds libsodium's, and with it receipts, secrets and jitter. It replaces id_init(). */
void dice_seed(uint64_t seed);

/* Only libsodium's. */
void dice_seed_server(uint64_t seed);

/* From 0 to `count` - 1. */
int dice_roll(int count);
bool dice_chance(uint32_t percent);

#endif
