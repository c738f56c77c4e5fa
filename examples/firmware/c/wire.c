#include "wire.h"

#include "board.h"

enum { SYS_OPEN = 1, SYS_READ = 6, MODE_READ_BINARY = 1 };

// The input is a file of the host. Unlike a UART, that never keeps the board waiting, so the same
// input gives the same run, to the instruction.
static uint8_t read_byte(void) {
    static const char name[] = "input";
    static uint8_t bytes[32], left;
    static uintptr_t file;
    if (!file) {
        file = board_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)name, MODE_READ_BINARY, sizeof name - 1});
    }
    if (left == 0) {
        uintptr_t unread = board_semihost(SYS_READ, (uintptr_t[]){file, (uintptr_t)bytes, sizeof bytes});
        if (unread >= sizeof bytes) fault();
        left = sizeof bytes;
    }
    board_watchdog_feed();
    return bytes[sizeof bytes - left--];
}

// Seven bits to a byte, the lowest first. The top bit says that more follow.
uint32_t receive(void) {
    uint32_t number = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint32_t byte = read_byte();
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
