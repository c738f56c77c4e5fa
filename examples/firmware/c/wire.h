// What comes from the host, and goes back to it. docs/firmware.md specifies it.

#ifndef WIRE_H
#define WIRE_H

#include <posigram.h>

// A message from the host. From FIRST_SYMBOL on, they stand for symbol 0, 1 and so on.
enum { END_OF_TRACE, START_WATCHING, QUIT, FIRST_SYMBOL };

// The next message or setting.
uint32_t receive(void);

// Sends a line: a word, and numbers in hexadecimal.
void say(const char *word, size_t count, const uint32_t *numbers);

#define SAY(word, ...) \
    say(word, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), (uint32_t[]){__VA_ARGS__})

// Sends bytes, as a line that starts with `word`.
void say_bytes(const char *word, const uint8_t *bytes, size_t size);

// Unless the status is POSIGRAM_OK, reports it and resets the board.
void must(PosigramStatus status);

#endif
