// Learns from one file of traces in 8 KiB, checks another file against the model, and saves it in
// the format of each extension.
//
//     cc watch.c $(pkg-config --cflags --libs posigram) -o watch
//     ./watch GOOD NEW model.dfa model.dot
#include <posigram.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n";

static uint32_t block[8 * 1024 / 4], names[16 * 1024 / 4], scratch[16 * 1024 / 4];
static char line[4096];

static void require(bool holds, const char *complaint) {
  if (holds) return;
  fprintf(stderr, "%s\n", complaint);
  exit(2);
}

static void check(PosigramStatus status) {
  require(status == POSIGRAM_OK, posigram_status_message(status));
}

static bool read_line(FILE *file) {
  if (!fgets(line, sizeof line, file)) return false;
  require(strchr(line, '\n') || feof(file), "a line is too long");
  return true;
}

static int put(void *file, const uint8_t *bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static PosigramStatus render(const PosigramModel *model, const char *extension, FILE *file) {
  if (!strcmp(extension, ".dfa")) return posigram_model_write_dfa(model, NULL, put, file);
  if (!strcmp(extension, ".json")) return posigram_model_write_json(model, NULL, put, file);
  if (!strcmp(extension, ".dot")) return posigram_model_write_dot(model, NULL, put, file);
  if (!strcmp(extension, ".att")) return posigram_model_write_att(model, NULL, put, file);
  if (!strcmp(extension, ".syms")) return posigram_model_write_att_symbols(model, NULL, put, file);
  if (!strcmp(extension, ".mmd")) {
    return posigram_model_write_mermaid(model, NULL, 0, scratch, sizeof scratch, put, file);
  }
  require(!strcmp(extension, ".h"), "unknown extension");
  return posigram_model_write_header(model, NULL, "model", scratch, sizeof scratch, put, file);
}

int main(int count, char **arguments) {
  require(count >= 3, "usage: watch GOOD NEW OUT...");
  FILE *good = fopen(arguments[1], "r"), *new = fopen(arguments[2], "r");
  require(good && new, "cannot read the traces");

  PosigramLearner *learner;
  PosigramSymbols *symbols;
  PosigramSymbol symbol;
  check(posigram_learner_create(block, sizeof block, NULL, &learner));
  check(posigram_symbols_create(names, sizeof names, &symbols));
  while (read_line(good)) {
    for (char *name = strtok(line, BLANKS); name; name = strtok(NULL, BLANKS)) {
      check(posigram_symbols_intern(symbols, name, strlen(name), &symbol));
      check(posigram_learner_push(learner, symbol));
    }
    check(posigram_learner_end(learner));
  }

  // A copy has the names in it, and stays good if the learner goes on.
  static uint32_t kept[32 * 1024 / 4];
  PosigramModel learned, model;
  const PosigramModelDetails details = {.size = sizeof details, .symbols = symbols};
  check(posigram_learner_model(learner, &learned));
  check(posigram_model_copy(&learned, &details, kept, sizeof kept, &model));

  PosigramMonitor monitor;
  check(posigram_monitor_init(&monitor, &model));
  for (int at = 1; read_line(new); at++) {
    int right = 0;
    for (char *name = strtok(line, BLANKS); name; name = strtok(NULL, BLANKS)) {
      check(posigram_symbols_find(symbols, name, strlen(name), &symbol));
      right += posigram_monitor_push(&monitor, symbol) == POSIGRAM_OK;
    }
    if (posigram_monitor_end(&monitor) != POSIGRAM_OK) {
      printf("line %d goes wrong at position %d\n", at, right + 1);
    }
  }

  for (int at = 3; at < count; at++) {
    FILE *file = strrchr(arguments[at], '.') ? fopen(arguments[at], "wb") : NULL;
    require(file, "cannot write the model");
    check(render(&model, strrchr(arguments[at], '.'), file));
    require(!fclose(file), "cannot write the model");
  }
  return 0;
}
