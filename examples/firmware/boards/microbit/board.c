// The BBC micro:bit: an nRF51822, with a Cortex-M0 and 16 KiB of RAM.

#include "../cortex-m.h"

#define UART_START_TX REGISTER(0x40002008)
#define UART_TX_READY REGISTER(0x4000211C)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX REGISTER(0x4000251C)

#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008040)
#define TIMER_BIT_MODE REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_CAPTURED REGISTER(0x40008540)

// QEMU lacks the chip's own watchdog, so TIMER1 stands in for it.
#define WATCHDOG_START REGISTER(0x40009000)
#define WATCHDOG_CLEAR REGISTER(0x4000900C)
#define WATCHDOG_INTERRUPTS REGISTER(0x40009304)
#define WATCHDOG_PRESCALER REGISTER(0x40009510)
#define WATCHDOG_LIMIT REGISTER(0x40009540)
#define NVIC_ENABLE REGISTER(0xE000E100)

enum { UART_ENABLED = 4, TIMER_32_BITS = 3, TICKS_OF_32_MICROSECONDS = 9, AT_THE_LIMIT = 1 << 16 };

void board_init(void) {
    UART_ENABLE = UART_ENABLED;
    UART_START_TX = 1;
    TIMER_BIT_MODE = TIMER_32_BITS;
    TIMER_PRESCALER = 0;
    TIMER_START = 1;
}

void board_watchdog_start(uint32_t microseconds) {
    WATCHDOG_PRESCALER = TICKS_OF_32_MICROSECONDS;
    WATCHDOG_LIMIT = microseconds / 32;
    WATCHDOG_INTERRUPTS = AT_THE_LIMIT;
    NVIC_ENABLE = 1 << WATCHDOG_INTERRUPT;
    WATCHDOG_START = 1;
}

void board_watchdog_feed(void) {
    WATCHDOG_CLEAR = 1;
}

void board_write(uint8_t byte) {
    UART_TX = byte;
    do board_watchdog_feed();
    while (!UART_TX_READY);
    UART_TX_READY = 0;
}

uint32_t board_ticks(void) {
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}
