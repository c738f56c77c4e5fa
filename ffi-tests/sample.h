// The sample of SMTP sessions, with its symbols numbered as the command does: as they first appear.
#ifndef POSIGRAM_TESTS_SAMPLE_H
#define POSIGRAM_TESTS_SAMPLE_H

#include <string.h>

#include "check.h"

#define SAMPLE_PATH "samples/smtp.txt"

typedef struct {
  char text[1 << 16];
  PosigramName names[32];
  size_t name_count;
  // Each trace ends in POSIGRAM_END_OF_TRACE.
  PosigramSymbol symbols[1 << 14];
  size_t length;
} Sample;

static inline PosigramSymbol number_of(Sample *sample, const char *text, size_t length) {
  PosigramSymbol symbol = 0;
  for (; symbol < sample->name_count; symbol++) {
    PosigramName name = sample->names[symbol];
    if (name.length == length && !memcmp(name.text, text, length)) return symbol;
  }
  CHECK(sample->name_count++ < COUNT(sample->names));
  sample->names[symbol].text = text;
  sample->names[symbol].length = length;
  return symbol;
}

// Fills a sample that is all zeroes.
static inline void read_sample(Sample *sample) {
  FILE *file = fopen(SAMPLE_PATH, "r");
  CHECK(file && fread(sample->text, 1, sizeof sample->text - 1, file) && feof(file));
  fclose(file);
  for (const char *at = sample->text; *at; at++) {
    size_t length = strcspn(at, " \n");
    CHECK(sample->length + 2 <= COUNT(sample->symbols));
    sample->symbols[sample->length++] = number_of(sample, at, length);
    at += length;
    CHECK(*at);
    if (*at == '\n') sample->symbols[sample->length++] = POSIGRAM_END_OF_TRACE;
  }
}

#endif
