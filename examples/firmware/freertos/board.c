// Arm's MPS2 with a Cortex-M4. It has no CAN controller, so a timer's interrupt makes up the frames:
// 4,000 a second, from 20 identifiers that each have a counter and a signal.

#include "board.h"

#include <stdlib.h>
#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define AIRCR REGISTER(0xE000ED0C)
#define CPACR REGISTER(0xE000ED88)
#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_PRIORITY(interrupt) (*(volatile uint8_t *)(0xE000E400 + (interrupt)))
#define MICROS REGISTER(0x40028018)
#define MICROS_PRESCALER REGISTER(0x4002801C)

typedef volatile struct {
    uint32_t control, value, reload, interrupt;
} Timer;

#define BUS_TIMER ((Timer *)0x40000000)
#define SLOW_TIMER ((Timer *)0x40001000)

enum { BUS_INTERRUPT = 8, SLOW_INTERRUPT = 9, PRIORITY = 0x40, ENABLED_WITH_INTERRUPT = 9 };
enum { TICKS_IN_MICROSECOND = 25, FRAME_MICROS = 250, SLOW_MICROS = 9973, IDENTIFIERS = 20 };

static uint32_t began, slots, frames;
static volatile bool is_to_lose;
static size_t stored;

uint32_t board_micros(void) { return MICROS; }
uint32_t board_frames(void) { return frames; }
void board_lose_a_frame(void) { is_to_lose = true; }

// The slots follow the clock, so an interrupt that comes too late has missed a frame.
static void bus_interrupt(void) {
    BUS_TIMER->interrupt = 1;
    uint32_t slot = (MICROS - began + 1) / FRAME_MICROS, sender = slot % IDENTIFIERS;
    frames += slot - slots;
    slots = slot;
    Frame frame = {0x100 + sender, began + slot * FRAME_MICROS, 8, {0}};
    frame.data[1] = (uint8_t)(slot * 2654435761u >> 24);
    frame.data[6] = (uint8_t)(slot / IDENTIFIERS % 16);
    if (is_to_lose) {
        is_to_lose = false;
        frames--;
    } else {
        on_frame(&frame);
    }
}

static void slow_interrupt(void) {
    SLOW_TIMER->interrupt = 1;
    on_timer();
}

static void start_timer(Timer *timer, uint32_t micros, unsigned interrupt) {
    timer->reload = micros * TICKS_IN_MICROSECOND - 1;
    timer->control = ENABLED_WITH_INTERRUPT;
    NVIC_PRIORITY(interrupt) = PRIORITY;
    NVIC_ENABLE = 1u << interrupt;
}

void board_start(void) {
    MICROS_PRESCALER = TICKS_IN_MICROSECOND - 1;
    began = MICROS;
    start_timer(BUS_TIMER, FRAME_MICROS, BUS_INTERRUPT);
    start_timer(SLOW_TIMER, SLOW_MICROS, SLOW_INTERRUPT);
}

void flash_erase(void) {
    memset(store, 0xFF, STORE_BYTES);
    stored = 0;
}

int flash_append(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    if (size > STORE_BYTES - stored) return 1;
    memcpy(store + stored, bytes, size);
    stored += size;
    return 0;
}

void board_reset(void) {
    AIRCR = 0x05FA0004;
    for (;;) {}
}

void _start(void), vPortSVCHandler(void), xPortPendSVHandler(void), xPortSysTickHandler(void);
extern uint32_t stack_end[];

// The C library's start-up code goes on from here, once the floating-point unit is on.
void reset(void) {
    CPACR |= 0xF << 20;
    __asm__ volatile("dsb\n isb");
    _start();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*exceptions[15])(void), (*interrupts[SLOW_INTERRUPT + 1])(void);
} vectors = {
    stack_end,
    {reset, abort, abort, [10] = vPortSVCHandler, [13] = xPortPendSVHandler, xPortSysTickHandler},
    {[BUS_INTERRUPT] = bus_interrupt, [SLOW_INTERRUPT] = slow_interrupt},
};
