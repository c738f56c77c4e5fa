// QEMU's generic RISC-V machine, as an RV32IMC with a 16550 UART.

#include "board.h"

#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_STATUS (*(volatile uint8_t *)0x10000005)
#define POWER (*(volatile uint32_t *)0x00100000)

enum { UART_RX_READY = 0x01, UART_TX_EMPTY = 0x20, POWER_RESET = 0x7777 };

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

uint8_t board_read(void) {
    while (!(UART_STATUS & UART_RX_READY)) {}
    return UART_DATA;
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
