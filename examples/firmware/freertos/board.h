// What the example needs of a board. A product has these from its chip's HAL.

#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t id, micros;
    uint8_t length, data[8];
} Frame;

// Starts two interrupts of one priority, so that neither can interrupt the other. They call these.
void board_start(void);
void on_frame(const Frame *frame);
void on_timer(void);

uint32_t board_micros(void);

// Has the made-up bus leave out its next frame.
void board_lose_a_frame(void);

// How many frames have been on the bus.
uint32_t board_frames(void);

_Noreturn void board_reset(void);

// A part of the flash. `flash_append` is a `PosigramWrite`.
enum { STORE_BYTES = 64 << 10 };
extern uint8_t store[STORE_BYTES];
void flash_erase(void);
int flash_append(void *context, const uint8_t *bytes, size_t size);

#endif
