/* How many times as fast the timers run in a program that has fast_clock.so preloaded. */
#ifndef RESTANTE_CLI_FAST_CLOCK_H
#define RESTANTE_CLI_FAST_CLOCK_H

enum {
    FAST_CLOCK_SPEED = 10
};

#endif
