// Everything that can be done with a model, short of learning one.
#include <string.h>

#include "check.h"

enum { OPEN, READ, CLOSE };

static const PosigramName NAMES[] = {{"open", 4}, {"read", 4}, {"close", 5}};

// open read* close, with the reading state written twice and a state that leads nowhere.
static PosigramModel build_file_protocol(uint32_t *memory, size_t size) {
  const uint8_t accepting[] = {0, 0, 0, 1, 0};
  const PosigramTransition transitions[] = {{0, READ, 4},  {0, OPEN, 1}, {1, READ, 2},
                                            {1, CLOSE, 3}, {2, READ, 1}, {2, CLOSE, 3}};
  PosigramModel model;
  CHECK(posigram_model_build_memory(COUNT(accepting), COUNT(transitions)) == size);
  OK(posigram_model_build(accepting, COUNT(accepting), transitions, COUNT(transitions), memory,
                          size, &model));
  return model;
}

static void reads_states_and_edges(const PosigramModel *model) {
  size_t count;
  bool accepting;
  PosigramEdge edges[2];
  OK(posigram_model_states(model, &count));
  CHECK(count == 3);
  EXPECT(POSIGRAM_BUFFER_TOO_SMALL, posigram_model_edges(model, 1, NULL, 0, &count));
  OK(posigram_model_edges(model, 1, edges, count, &count));
  CHECK(count == 2 && edges[0].symbol == READ && edges[0].target == 1 && edges[1].target == 2);
  OK(posigram_model_is_accepting(model, 2, &accepting));
  CHECK(accepting);
  EXPECT(POSIGRAM_STATE_OUT_OF_RANGE, posigram_model_is_accepting(model, 3, &accepting));
  EXPECT(POSIGRAM_STATE_OUT_OF_RANGE, posigram_model_edges(model, 3, edges, 2, &count));
}

static void monitors(const PosigramModel *model, bool indexed) {
  const PosigramSymbol good[] = {OPEN, READ, CLOSE}, bad[] = {OPEN, OPEN, CLOSE};
  PosigramSymbol allowed[3];
  PosigramMonitor monitor;
  uint32_t index[5];
  size_t count;
  bool may_end;
  OK(posigram_monitor_index_memory(model, &count));
  CHECK(count == sizeof index);
  OK(indexed ? posigram_monitor_init_indexed(&monitor, model, index, sizeof index)
             : posigram_monitor_init(&monitor, model));
  EXPECT(POSIGRAM_REJECTED, posigram_monitor_push_many(&monitor, bad, 3, &count));
  CHECK(count == 1);
  EXPECT(POSIGRAM_REJECTED, posigram_monitor_push(&monitor, CLOSE));
  OK(posigram_monitor_allowed(&monitor, allowed, 3, &count, &may_end));
  CHECK(count == 2 && allowed[0] == READ && allowed[1] == CLOSE && !may_end);
  EXPECT(POSIGRAM_REJECTED, posigram_monitor_end(&monitor));

  OK(posigram_monitor_push_many(&monitor, good, 3, &count));
  OK(posigram_monitor_end(&monitor));
  EXPECT(POSIGRAM_REJECTED, posigram_monitor_end(&monitor));
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_monitor_push(&monitor, POSIGRAM_MAX_SYMBOL + 1));

  OK(posigram_model_accepts(model, good, 3));
  EXPECT(POSIGRAM_REJECTED, posigram_model_accepts(model, good, 2));
  EXPECT(POSIGRAM_REJECTED, posigram_model_accepts(model, NULL, 0));
}

static void compares(const PosigramModel *model, const PosigramModel *same) {
  const uint8_t accepting[] = {0, 0, 1};
  const PosigramTransition transitions[] = {{0, OPEN, 1}, {1, CLOSE, 2}};
  uint32_t table[6], memory[64];
  PosigramModel no_reads;
  PosigramDifference difference;
  OK(posigram_model_build(accepting, 3, transitions, 2, table, sizeof table, &no_reads));

  OK(posigram_model_compare(model, same, true, memory, sizeof memory, &difference));
  CHECK(!difference.found);
  OK(posigram_model_compare(&no_reads, model, false, memory, sizeof memory, &difference));
  CHECK(!difference.found);
  OK(posigram_model_compare(&no_reads, model, true, memory, sizeof memory, &difference));
  CHECK(difference.found && difference.length == 3 && difference.word[1] == READ);
}

static void generates(const PosigramModel *model) {
  uint32_t memory[256];
  PosigramGenerator *generator;
  PosigramSymbol word[128];
  size_t size, asked, length, longest = 0;
  OK(posigram_generator_memory(model, &size));
  CHECK(size <= sizeof memory);
  OK(posigram_generator_create(memory, size, model, 1, &generator));
  for (int i = 0; i < 100; i++) {
    EXPECT(POSIGRAM_BUFFER_TOO_SMALL, posigram_generator_next(generator, NULL, 0, &asked));
    OK(posigram_generator_next(generator, word, COUNT(word), &length));
    CHECK(length == asked);
    OK(posigram_model_accepts(model, word, length));
    longest = length > longest ? length : longest;
  }
  CHECK(longest > 4);
}

static void saves_and_loads(const PosigramModel *model) {
  unsigned char flash[128], *bytes = flash + 1;
  PosigramModel loaded;
  PosigramName names[3];
  size_t size, count;
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_model_save(model, NAMES, 2, NULL, 0, &size));
  EXPECT(POSIGRAM_BUFFER_TOO_SMALL, posigram_model_save(model, NAMES, 3, NULL, 0, &size));
  CHECK(size < sizeof flash);
  OK(posigram_model_save(model, NAMES, 3, bytes, size, &size));

  OK(posigram_model_load(bytes, size, &loaded));
  reads_states_and_edges(&loaded);
  OK(posigram_model_load_names(bytes, size, names, 3, &count));
  CHECK(count == 3 && names[2].length == 5 && !memcmp(names[2].text, "close", 5));
  EXPECT(POSIGRAM_TRUNCATED, posigram_model_load(bytes, size - 1, &loaded));
}

static void refuses_bad_transitions(void) {
  const uint8_t accepting[] = {0, 1};
  const struct {
    PosigramTransition transitions[2];
    PosigramStatus status;
  } cases[] = {
      {{{1, 0, 0}, {0, 0, 1}}, POSIGRAM_WRONG_ORDER},
      {{{0, 0, 1}, {0, 0, 0}}, POSIGRAM_REPEATED_EDGE},
      {{{0, 0, 1}, {2, 0, 0}}, POSIGRAM_STATE_OUT_OF_RANGE},
      {{{0, 0, 1}, {1, 0, 2}}, POSIGRAM_STATE_OUT_OF_RANGE},
      {{{0, 0, 1}, {1, POSIGRAM_MAX_SYMBOL + 1, 0}}, POSIGRAM_SYMBOL_OUT_OF_RANGE},
  };
  uint32_t table[5];
  PosigramModel model;
  for (size_t i = 0; i < COUNT(cases); i++) {
    const PosigramTransition *edges = cases[i].transitions;
    EXPECT(cases[i].status,
           posigram_model_build(accepting, 2, edges, 2, table, sizeof table, &model));
  }
}

static int note_change(void *changes, const PosigramChange *change) {
  CHECK(change->kind == POSIGRAM_CHANGE_KIND_EDGE && change->is_added);
  CHECK(change->length == 1 && change->word[0] == CLOSE);
  ++*(int *)changes;
  return 0;
}

static void merges_and_tells_what_changed(const PosigramModel *model) {
  static uint32_t table[4], memory[4096], scratch[1024];
  const uint8_t accepting[] = {0, 1};
  const PosigramTransition only_close[] = {{0, CLOSE, 1}};
  const PosigramSymbol traces[] = {OPEN, READ, CLOSE};
  PosigramModel other, both;
  size_t size;
  OK(posigram_model_build(accepting, 2, only_close, 1, table, sizeof table, &other));
  OK(posigram_model_merge_memory(model, &other, &size));
  CHECK(size <= sizeof memory);
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_model_merge(model, &other, memory, 64, &both));
  CHECK(posigram_block_needed(memory, 64) == size);
  OK(posigram_model_merge(model, &other, memory, size, &both));
  OK(posigram_model_accepts(&both, traces, 3));
  OK(posigram_model_accepts(&both, traces + 2, 1));
  EXPECT(POSIGRAM_REJECTED, posigram_model_accepts(&both, traces + 1, 2));

  int changes = 0;
  OK(posigram_model_changes(model, &both, scratch, sizeof scratch, note_change, &changes));
  CHECK(changes == 1);
}

int main(void) {
  uint32_t table[12], memory[64];
  PosigramModel built = build_file_protocol(table, sizeof table), minimal;
  size_t size;
  CHECK(posigram_version() == POSIGRAM_VERSION);
  OK(posigram_model_minimize_memory(&built, &size));
  CHECK(size <= sizeof memory);
  OK(posigram_model_minimize(&built, memory, size, &minimal));
  EXPECT(POSIGRAM_OVERLAP, posigram_model_minimize(&minimal, memory, size, &built));

  reads_states_and_edges(&minimal);
  monitors(&minimal, false);
  monitors(&minimal, true);
  compares(&minimal, &built);
  merges_and_tells_what_changed(&minimal);
  generates(&built);
  saves_and_loads(&minimal);
  refuses_bad_transitions();
  return 0;
}
