// What the Cortex-M boards share: the vector table, and the reset. Include it once.

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define AIRCR REGISTER(0xE000ED0C)
#define AIRCR_SYSTEM_RESET 0x05FA0004

__attribute__((section(".boot"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_end, start, fault, fault};

void board_reset(void) {
    AIRCR = AIRCR_SYSTEM_RESET;
    for (;;) {}
}
