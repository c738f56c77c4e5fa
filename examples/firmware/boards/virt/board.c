// QEMU's generic RISC-V machine, as an RV32IMC with a 16550 UART.

#include "board.h"

#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_STATUS (*(volatile uint8_t *)0x10000005)
#define POWER (*(volatile uint32_t *)0x00100000)

enum { UART_TX_EMPTY = 0x20, POWER_RESET = 0x7777 };

__asm__(".pushsection .boot, \"ax\"\n"
        "    la t0, 1f\n"
        "    csrw mtvec, t0\n"
        "    la sp, stack_end\n"
        "    tail start\n"
        "    .balign 4\n"
        "1:  la sp, stack_end\n"
        "    tail fault\n"
        ".popsection");

void board_init(void) {}

// The two shifts mark the breakpoint as a request. They must be uncompressed, and in one page.
uintptr_t board_semihost(uintptr_t operation, const uintptr_t *arguments) {
    register uintptr_t a0 __asm__("a0") = operation;
    register const uintptr_t *a1 __asm__("a1") = arguments;
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n"
                     "slli zero, zero, 0x1F\n ebreak\n srai zero, zero, 7\n .option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
    return a0;
}

void board_write(uint8_t byte) {
    while (!(UART_STATUS & UART_TX_EMPTY)) {}
    UART_DATA = byte;
}

uint32_t board_ticks(void) {
    uint32_t instructions;
    __asm__ volatile("csrr %0, minstret" : "=r"(instructions));
    return instructions;
}

void board_reset(void) {
    POWER = POWER_RESET;
    for (;;) {}
}

/* This compiler has no C library, and the archive keeps its own copies of these to itself. */
void *memcpy(void *restrict to, const void *restrict from, __SIZE_TYPE__ size) {
    while (size--) ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int byte, __SIZE_TYPE__ size) {
    while (size--) ((char *)to)[size] = (char)byte;
    return to;
}
