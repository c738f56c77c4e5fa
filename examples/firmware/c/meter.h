// Measures the time and the stack of calls.
//
// The Makefile wraps every call of the library in METERED, so the firmware itself shows none of
// this. The stack is painted before a call, and searched for the lowest mark afterwards. The
// arguments of a call are metered with it, so they should do no work.

#ifndef METER_H
#define METER_H

#include <posigram.h>

#include "board.h"

// The calls from one place in the source.
typedef struct Meter {
    const char *name;
    struct Meter *next;
    uint32_t calls, stack, worst_ticks;
    uint64_t ticks;
} Meter;

#ifdef __riscv
#define METER_READ_SP "mv %0, sp"
#else
#define METER_READ_SP "mov %0, sp"
#endif

#define METER_PAINT 0xA5C3E187

// The first use of the stack after a call would spoil the marks, so they are read in line.
#define METERED(label, call)                                                       \
    __extension__({                                                                \
        static Meter meter_ = {.name = label};                                     \
        volatile uint32_t *top_, *mark_;                                           \
        __asm__ volatile(METER_READ_SP : "=r"(top_));                              \
        for (mark_ = stack_start; mark_ < top_;) *mark_++ = METER_PAINT;           \
        uint32_t ticks_ = board_ticks();                                           \
        __auto_type result_ = call;                                                \
        ticks_ = board_ticks() - ticks_;                                           \
        for (mark_ = stack_start; mark_ < top_ && *mark_ == METER_PAINT;) mark_++; \
        meter_record(&meter_, ticks_, (uint32_t)(top_ - mark_) * sizeof *top_);    \
        result_;                                                                   \
    })

void meter_record(Meter *meter, uint32_t ticks, uint32_t stack);

// The ticks in all calls since it was last asked.
uint32_t meter_take_ticks(void);

// Sends every meter. Two of them time known work, for the host to calibrate by.
void meter_report(void);

#endif
