// From named symbols to a picture. Each line of standard input is a trace.
//
//     cc draw.c $(pkg-config --cflags --libs posigram) -o draw && ./draw <traces.txt >model.dot
#include <posigram.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t block[1 << 16], names[1 << 12];

static void check(PosigramStatus status) {
  if (status != POSIGRAM_OK) fprintf(stderr, "%s\n", posigram_status_message(status)), exit(2);
}

static int put(void *file, const uint8_t *bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

int main(void) {
  PosigramLearner *learner;
  PosigramSymbols *symbols;
  check(posigram_learner_create(block, sizeof block, NULL, &learner));
  check(posigram_symbols_create(names, sizeof names, &symbols));
  for (char line[4096]; fgets(line, sizeof line, stdin); check(posigram_learner_end(learner))) {
    for (char *name = strtok(line, " \r\n"); name; name = strtok(NULL, " \r\n")) {
      PosigramSymbol symbol;
      check(posigram_symbols_intern(symbols, name, strlen(name), &symbol));
      check(posigram_learner_push(learner, symbol));
    }
  }
  PosigramModel model;
  const PosigramModelDetails details = {.size = sizeof details, .symbols = symbols};
  check(posigram_learner_model(learner, &model));
  check(posigram_model_write_dot(&model, &details, put, stdout));
}
