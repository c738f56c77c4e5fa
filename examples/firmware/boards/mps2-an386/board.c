// Arm's MPS2 with the AN386 image: a Cortex-M4 with a floating-point unit.

#include "../cortex-m.h"

#define CPACR REGISTER(0xE000ED88)

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)

enum { FPU_ACCESS = 0xF << 20, UART_TX = 1, TIMER_ENABLED = 1 };

void board_init(void) {
    CPACR |= FPU_ACCESS;
    __asm__ volatile("dsb\n isb");
    UART_DIVIDER = 25000000 / 115200;
    UART_CONTROL = UART_TX;
    TIMER_RELOAD = UINT32_MAX;
    TIMER_CONTROL = TIMER_ENABLED;
}

void board_write(uint8_t byte) {
    while (UART_STATE & UART_TX) {}
    UART_DATA = byte;
}

// The timer counts down.
uint32_t board_ticks(void) { return ~TIMER_VALUE; }
