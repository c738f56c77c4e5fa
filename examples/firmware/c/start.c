// From reset to the firmware, and back.

#include "board.h"
#include "meter.h"
#include "wire.h"

extern const uint32_t data_image[];
extern uint32_t data_start[], data_end[];

void start(void) {
    const uint32_t *image = data_image;
    for (uint32_t *word = data_start; word < free_start; word++) {
        *word = word < data_end ? *image++ : 0;
    }
    board_init();
    firmware();
    meter_report();
    say("done", 0, NULL);
    board_reset();
}

void fault(void) {
    say("fault", 0, NULL);
    board_reset();
}

void starved(void) {
    say("\nwatchdog", 0, NULL);
    board_reset();
}

// For a board without a watchdog.
__attribute__((weak)) void board_watchdog_start(uint32_t microseconds) { (void)microseconds; }
__attribute__((weak)) void board_watchdog_feed(void) {}
