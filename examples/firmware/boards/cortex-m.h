// What the Cortex-M boards share: the vector table, semihosting and the reset. Include it once.

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define AIRCR REGISTER(0xE000ED0C)
#define AIRCR_SYSTEM_RESET 0x05FA0004

// The microbit's TIMER1. No other interrupt is ever enabled.
enum { WATCHDOG_INTERRUPT = 9 };

__attribute__((section(".boot"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
    void (*exceptions[12])(void), (*interrupts[WATCHDOG_INTERRUPT + 1])(void);
} vectors = {stack_end, start, fault, fault, {0}, {[WATCHDOG_INTERRUPT] = starved}};

uintptr_t board_semihost(uintptr_t operation, const uintptr_t *arguments) {
    register uintptr_t r0 __asm__("r0") = operation;
    register const uintptr_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void board_reset(void) {
    AIRCR = AIRCR_SYSTEM_RESET;
    for (;;) {}
}
