#include "wire.h"

#include "board.h"

// Seven bits to a byte, the lowest first. The top bit says that more follow.
uint32_t receive(void) {
    uint32_t number = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint32_t byte = board_read();
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80) break;
    }
    return number;
}

static void write_text(const char *text) {
    while (*text) board_write((uint8_t)*text++);
}

static void write_number(uint32_t number) {
    board_write(' ');
    for (int shift = 28; shift >= 0; shift -= 4) {
        if (number >> shift || shift == 0) board_write("0123456789abcdef"[number >> shift & 15]);
    }
}

void say(const char *word, size_t count, const uint32_t *numbers) {
    write_text(word);
    while (count--) write_number(*numbers++);
    board_write('\n');
}

void say_bytes(const char *word, const uint8_t *bytes, size_t size) {
    write_text(word);
    while (size--) write_number(*bytes++);
    board_write('\n');
}

void must(PosigramStatus status) {
    if (status == POSIGRAM_OK) return;
    SAY("status", (uint32_t)status);
    board_reset();
}
