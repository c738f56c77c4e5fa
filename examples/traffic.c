// Learns from events with senders, times and payloads, and goes on where its last run stopped.
//
//     traffic STATE MODEL [FEATURE...] <EVENTS
//
// An event is a line with its time in microseconds, its name and perhaps its payload in hexadecimal.
// An empty line ends a trace, and a line that begins with `-` has the names of a bad one. The features
// are stream, open-ended, per-name, per-symbol, timing, payload, noise, mealy and max-states=N.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "posigram.h"

static PosigramTraffic *traffic;

static void check(PosigramStatus status) {
  if (status == POSIGRAM_OK) return;
  fprintf(stderr, "error: %s\n", posigram_status_message(status));
  exit(2);
}

// What follows `name` in the feature that begins with it, or NULL.
static const char *feature(char **features, const char *name) {
  while (*features && strncmp(*features, name, strlen(name))) features++;
  return *features ? *features + strlen(name) : NULL;
}

static PosigramSymbol symbol_of(const char *name) {
  PosigramSymbol symbol;
  check(posigram_traffic_symbol(traffic, name, strlen(name), NULL, &symbol));
  return symbol;
}

static void take(char *line) {
  PosigramSymbol trace[512];
  uint8_t payload[64];
  size_t length = 0;
  const char *first = strtok(line, " \n"), *word = strtok(NULL, " \n");
  if (!first) {
    check(posigram_traffic_end(traffic, 0));
  } else if (*first == '-') {
    for (; word; word = strtok(NULL, " \n")) trace[length++] = symbol_of(word);
    check(posigram_traffic_feed_bad(traffic, trace, length));
  } else if (word) {
    const char *bytes = strtok(NULL, " \n");
    for (; bytes && bytes[0] && bytes[1] && length < sizeof payload; bytes += 2) {
      sscanf(bytes, "%2hhx", &payload[length++]);
    }
    const uint32_t time = (uint32_t)strtoull(first, NULL, 10);
    check(posigram_traffic_push(traffic, symbol_of(word), time, 0, payload, length));
  }
}

static int write_to(void *file, const uint8_t *bytes, size_t size) {
  return !file || fwrite(bytes, 1, size, file) != size;
}

int main(int count, char **arguments) {
  if (count < 3) return fputs("usage: traffic STATE MODEL [FEATURE...] <EVENTS\n", stderr), 2;
  char **features = arguments + 3, line[1024];
  PosigramTrafficSettings settings = {.size = sizeof settings, .symbols = 1024, .text = 1 << 16,
                                      .pairs = 4096, .queue = 1 << 16, .learner_bytes = 1 << 24};
  if (feature(features, "open-ended")) settings.mode = POSIGRAM_MODE_OPEN_ENDED;
  if (feature(features, "stream")) settings.mode = POSIGRAM_MODE_STREAM;
  if (feature(features, "per-name")) settings.senders = POSIGRAM_SENDERS_NAMED;
  if (feature(features, "per-symbol")) settings.senders = POSIGRAM_SENDERS_EACH;
  if (feature(features, "timing")) settings.timing = 1;
  if (feature(features, "payload")) settings.payload = 64;

  static uint8_t snapshot[1 << 25];
  size_t size;
  check(posigram_traffic_memory(&settings, &size));
  void *block = malloc(size);
  FILE *file = fopen(arguments[1], "rb");
  if (file) {
    const size_t length = fread(snapshot, 1, sizeof snapshot, file);
    check(posigram_traffic_restore(block, size, &settings, snapshot, length, &traffic));
    fclose(file);
  } else {
    check(posigram_traffic_create(block, size, &settings, &traffic));
  }
  const char *states = feature(features, "max-states=");
  if (states) check(posigram_traffic_set_max_states(traffic, strtoul(states, NULL, 10)));
  if (feature(features, "noise")) check(posigram_traffic_set_noise(traffic, 0));
  if (feature(features, "mealy")) check(posigram_traffic_set_mealy(traffic, "/"));

  while (fgets(line, sizeof line, stdin)) take(line);

  PosigramModel model;
  check(posigram_traffic_model_memory(traffic, &size));
  void *room = malloc(size);
  check(posigram_traffic_model(traffic, NULL, room, size, &model));
  check(posigram_model_write_dfa(&model, NULL, write_to, file = fopen(arguments[2], "wb")));
  if (fclose(file)) check(POSIGRAM_WRITE_FAILED);
  check(posigram_traffic_save(traffic, write_to, file = fopen(arguments[1], "wb")));
  if (fclose(file)) check(POSIGRAM_WRITE_FAILED);
  free(room), free(block);
  return 0;
}
