// All that the firmware needs of a board.

#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_init(void);

// Asks the debugger or the emulator for an operation of semihosting, and gives its result.
uintptr_t board_semihost(uintptr_t operation, const uintptr_t *arguments);

// Sends a byte over the UART.
void board_write(uint8_t byte);

// A clock that runs up, and may wrap. Only the meter reads it.
uint32_t board_ticks(void);

// From now on, the board says `watchdog` and resets unless it is fed this often. Input and output
// feed it. Only the microbit has one.
void board_watchdog_start(uint32_t microseconds);
void board_watchdog_feed(void);

_Noreturn void board_reset(void);

// Where a board goes after a reset, after a fault of the processor, and when its watchdog bites.
_Noreturn void start(void);
_Noreturn void fault(void);
_Noreturn void starved(void);

// The program, which `start` runs.
void firmware(void);

// From the linker: the stack, the RAM that nothing else uses, and the flash that holds a
// snapshot or a model.
extern uint32_t stack_start[], stack_end[], free_start[], free_end[];
extern const uint8_t store_start[], store_end[];

#endif
