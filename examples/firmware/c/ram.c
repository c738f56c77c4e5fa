#include "ram.h"

#include "board.h"
#include "wire.h"

static uint32_t *spare = free_start;

void *ram_take(size_t size) {
    if (size > ram_spare_size()) {
        SAY("room", ram_spare_size());
        board_reset();
    }
    void *block = spare;
    spare += (size + sizeof *spare - 1) / sizeof *spare;
    return block;
}

void *ram_need(size_t size) {
    if (size > ram_spare_size()) {
        SAY("needs", size, ram_spare_size());
        board_reset();
    }
    return ram_take(size);
}

void *ram_spare(void) { return spare; }

size_t ram_spare_size(void) { return (uintptr_t)free_end - (uintptr_t)spare; }
