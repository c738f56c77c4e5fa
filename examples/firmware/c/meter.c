#include "meter.h"

#include "wire.h"

static Meter *meters;
static uint32_t recent_ticks;

void meter_record(Meter *meter, uint32_t ticks, uint32_t stack) {
    if (meter->calls++ == 0) {
        meter->next = meters;
        meters = meter;
    }
    meter->ticks += ticks;
    recent_ticks += ticks;
    if (ticks > meter->worst_ticks) meter->worst_ticks = ticks;
    if (stack > meter->stack) meter->stack = stack;
}

uint32_t meter_take_ticks(void) {
    uint32_t ticks = recent_ticks;
    recent_ticks = 0;
    return ticks;
}

#define TEN(text) text text text text text text text text text text
#define RUN(code) __extension__({ __asm__ volatile(code); 0; })

void meter_report(void) {
    for (int round = 0; round < 100; round++) {
        board_watchdog_feed();
        METERED("nothing", RUN(""));
        METERED("hundred_nops", RUN(TEN(TEN("nop\n"))));
    }
    for (const Meter *meter = meters; meter; meter = meter->next) {
        uint32_t high = (uint32_t)(meter->ticks >> 32), low = (uint32_t)meter->ticks;
        SAY(meter->name, meter->calls, meter->stack, meter->worst_ticks, high, low);
    }
}
