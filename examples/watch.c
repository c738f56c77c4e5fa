// Learns from one file of traces in 8 KiB, saves the model, and checks another file against it.
//
//     cc watch.c $(pkg-config --cflags --libs posigram) -o watch && ./watch GOOD NEW MODEL.dfa
#include <posigram.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 256, LONGEST_NAME = 64, LONGEST_LINE = 4096 };
static const char BLANKS[] = " \t\r\n";

static uint32_t block[8 * 1024 / 4];
static char texts[MOST_NAMES][LONGEST_NAME], line[LONGEST_LINE], bytes[1 << 16];
static PosigramName names[MOST_NAMES];
static size_t name_count;

static void require(bool holds, const char *complaint) {
  if (holds) return;
  fprintf(stderr, "%s\n", complaint);
  exit(2);
}

static void check(PosigramStatus status) {
  require(status == POSIGRAM_OK, posigram_status_message(status));
}

static PosigramSymbol number(const char *name) {
  PosigramSymbol symbol = 0;
  while (symbol < name_count && strcmp(texts[symbol], name)) symbol++;
  if (symbol == name_count) {
    require(symbol < MOST_NAMES && strlen(name) < LONGEST_NAME, "too many names, or too long");
    names[name_count++] = (PosigramName){strcpy(texts[symbol], name), strlen(name)};
  }
  return symbol;
}

// Reads a line, and gives its length in symbols, or -1 at the end of the file.
static int read_trace(FILE *file, PosigramSymbol *trace) {
  if (!fgets(line, sizeof line, file)) return -1;
  require(strchr(line, '\n') || feof(file), "a line is too long");
  int length = 0;
  for (char *name = strtok(line, BLANKS); name; name = strtok(NULL, BLANKS)) {
    trace[length++] = number(name);
  }
  return length;
}

int main(int count, char **arguments) {
  require(count == 4, "usage: watch GOOD NEW MODEL.dfa");
  FILE *good = fopen(arguments[1], "r"), *new = fopen(arguments[2], "r");
  require(good && new, "cannot read the traces");
  PosigramSymbol trace[LONGEST_LINE / 2];
  int length;

  PosigramLearner *learner;
  PosigramModel model;
  check(posigram_learner_create(block, sizeof block, NULL, &learner));
  while ((length = read_trace(good, trace)) >= 0) {
    check(posigram_learner_feed(learner, trace, length));
  }
  check(posigram_learner_model(learner, &model));

  PosigramMonitor monitor;
  check(posigram_monitor_init(&monitor, &model));
  for (int at = 1; (length = read_trace(new, trace)) >= 0; at++) {
    int right = 0;
    while (right < length && posigram_monitor_push(&monitor, trace[right]) == POSIGRAM_OK) right++;
    if (posigram_monitor_end(&monitor) != POSIGRAM_OK) {
      printf("line %d goes wrong at position %d\n", at, right + 1);
    }
  }

  size_t size;
  check(posigram_model_save(&model, names, name_count, bytes, sizeof bytes, &size));
  FILE *saved = fopen(arguments[3], "wb");
  require(saved && fwrite(bytes, 1, size, saved) == size && !fclose(saved), "cannot save");
  return 0;
}
