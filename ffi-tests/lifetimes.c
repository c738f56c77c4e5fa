// Blocks that were never initialised, are too small or overlap, and models that outlive their time.
#include <string.h>

#include "check.h"

enum { BLOCK = 8192 };

static const PosigramSymbol TRACE[] = {0, 1, 1, 2};

// Valgrind sees to it that nothing depends on what the block held.
static PosigramLearner *learn(void *block, size_t size, int traces) {
  PosigramLearner *learner;
  OK(posigram_learner_create(block, size, NULL, &learner));
  for (int i = 0; i < traces; i++) {
    OK(posigram_learner_push(learner, 0));
    for (int ones = i * i % 7; ones > 0; ones--) OK(posigram_learner_push(learner, 1));
    OK(posigram_learner_feed(learner, TRACE + 3, 1));
  }
  return learner;
}

static int discard(void *context, const uint8_t *bytes, size_t size) {
  while (size--) *(unsigned *)context += *bytes++ == 's';
  return 0;
}

static void a_model_is_good_until_its_learner_is_fed(void) {
  void *block = malloc(BLOCK), *rooms[4];
  PosigramLearner *learner = learn(block, BLOCK, 3000);
  PosigramModel model, copy, again;
  PosigramMonitor monitor, indexed;
  PosigramGenerator *generator;
  PosigramScorer *scorer;
  PosigramScore score;
  PosigramLearnerTrust trust = {.size = sizeof trust};
  PosigramSymbol word[512];
  size_t length;
  uint32_t count;
  unsigned letters = 0;
  bool pending;
  for (size_t i = 0; i < COUNT(rooms); i++) rooms[i] = malloc(BLOCK);
  OK(posigram_learner_model(learner, &model));
  OK(posigram_model_copy(&model, NULL, rooms[0], BLOCK, &copy));
  OK(posigram_monitor_init(&monitor, &model));
  OK(posigram_monitor_init_indexed(&indexed, &model, rooms[1], BLOCK));
  OK(posigram_generator_create_by_counts(rooms[2], BLOCK, &model, 1, &generator));
  OK(posigram_scorer_create(rooms[3], BLOCK, &model, &scorer));

  OK(posigram_learner_count(learner, 0, 0, &count));
  CHECK(count == 3000);
  OK(posigram_learner_trust(learner, &trust));
  OK(posigram_learner_save(learner, discard, &letters));
  OK(posigram_learner_request_model(learner));
  OK(posigram_learner_step(learner, 1, &pending));
  OK(posigram_learner_model(learner, &again));
  OK(posigram_model_accepts(&model, TRACE, 4));
  OK(posigram_monitor_push(&indexed, 0));
  OK(posigram_generator_next(generator, word, COUNT(word), &length));
  OK(posigram_scorer_score(scorer, word, length, &score));
  CHECK(!pending && score.accepted && score.log_probability < 0);

  // The next model is the same table in the same place, and does not bring the old one back.
  OK(posigram_learner_feed(learner, TRACE, 4));
  for (int round = 0; round < 2; round++) {
    EXPECT(POSIGRAM_STALE_MODEL, posigram_model_accepts(&model, TRACE, 4));
    EXPECT(POSIGRAM_STALE_MODEL, posigram_model_write_dot(&model, NULL, discard, &letters));
    EXPECT(POSIGRAM_STALE_MODEL, posigram_monitor_push(&monitor, 0));
    EXPECT(POSIGRAM_STALE_MODEL, posigram_monitor_push(&indexed, 1));
    EXPECT(POSIGRAM_STALE_MODEL, posigram_generator_next(generator, word, COUNT(word), &length));
    EXPECT(POSIGRAM_STALE_MODEL, posigram_scorer_score(scorer, TRACE, 4, &score));
    OK(posigram_learner_model(learner, &again));
  }
  OK(posigram_model_count(&copy, 0, 0, &count));
  CHECK(count == 3000);
  EXPECT(POSIGRAM_OVERLAP, posigram_model_copy(&again, NULL, block, 64, &copy));
  for (size_t i = 0; i < COUNT(rooms); i++) free(rooms[i]);
  free(block);
}

static void a_new_learner_in_the_block_brings_no_model_back(void) {
  for (int is_wiped = 0; is_wiped < 2; is_wiped++) {
    void *block = is_wiped ? calloc(BLOCK, 1) : malloc(BLOCK);
    PosigramModel models[4];
    PosigramMonitor monitors[4];
    for (int now = 0; now < 4; now++) {
      // A wiped block cannot tell its learners apart, but by what they learn.
      if (is_wiped) memset(block, 0, BLOCK);
      OK(posigram_learner_model(learn(block, BLOCK, 100 + is_wiped * now), &models[now]));
      OK(posigram_monitor_init(&monitors[now], &models[now]));
      OK(posigram_model_accepts(&models[now], (PosigramSymbol[]){0, 2}, 2));
      for (int old = 0; old < now; old++) {
        EXPECT(POSIGRAM_STALE_MODEL, posigram_model_accepts(&models[old], TRACE, 4));
        EXPECT(POSIGRAM_STALE_MODEL, posigram_monitor_push(&monitors[old], 0));
      }
    }
    free(block);
  }
}

// `call` must fail in `size` bytes, say how many it needs, and succeed in just those.
#define NEEDS_WHAT_IT_SAYS(first, call)                   \
  do {                                                    \
    size_t size = first;                                  \
    void *memory = malloc(size);                          \
    EXPECT(POSIGRAM_BLOCK_TOO_SMALL, call);               \
    size_t needed = posigram_block_needed(memory, size);  \
    free(memory);                                         \
    memory = malloc(needed);                              \
    size = needed - 4;                                    \
    EXPECT(POSIGRAM_BLOCK_TOO_SMALL, call);               \
    size = needed;                                        \
    OK(call);                                             \
    free(memory);                                         \
  } while (0)

static void a_short_block_says_what_it_needs(void) {
  const uint8_t accepting[] = {0, 1};
  const PosigramTransition edges[] = {{0, 0, 1}, {1, 0, 1}};
  void *block = malloc(BLOCK);
  PosigramLearner *learner = learn(block, BLOCK, 100), *other;
  PosigramModel model, made;
  PosigramMonitor monitor;
  PosigramDifference found;
  PosigramGenerator *generator;
  PosigramScorer *scorer;
  unsigned n = 0;
  OK(posigram_learner_model(learner, &model));
  NEEDS_WHAT_IT_SAYS(512, posigram_learner_create(memory, size, NULL, &other));
  NEEDS_WHAT_IT_SAYS(512, posigram_generator_create(memory, size, &model, 1, &generator));
  NEEDS_WHAT_IT_SAYS(512, posigram_scorer_create(memory, size, &model, &scorer));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_build(accepting, 2, edges, 2, memory, size, &made));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_minimize(&model, memory, size, &made));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_copy(&model, NULL, memory, size, &made));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_prune(&model, 2, memory, size, &made));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_compare(&model, &model, 1, memory, size, &found));
  NEEDS_WHAT_IT_SAYS(12, posigram_monitor_init_indexed(&monitor, &model, memory, size));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_write_header(&model, NULL, "m", memory, size, discard, &n));
  NEEDS_WHAT_IT_SAYS(12, posigram_model_write_mermaid(&model, NULL, 0, memory, size, discard, &n));

  PosigramSymbols *symbols;
  PosigramSymbol symbol;
  const size_t room = posigram_symbols_memory(1, 4);
  OK(posigram_symbols_create(block, room, &symbols));
  EXPECT(POSIGRAM_STALE_MODEL, posigram_model_accepts(&model, TRACE, 4));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_symbols_intern(symbols, "close", 5, &symbol));
  CHECK(posigram_block_needed(block, room) == posigram_symbols_memory(1, 5));
  OK(posigram_symbols_intern(symbols, "open", 4, &symbol));
  free(block);
}

static void no_input_may_lie_in_the_block(void) {
  static struct {
    uint32_t table[8];
    uint8_t accepting[4];
    PosigramTransition edges[1];
  } all = {{0}, {1}, {{0, 0, 0}}};
  const uint8_t accepting[] = {1};
  const PosigramName name = {(const char *)all.table, 1};
  PosigramModel model;
  char saved[64];
  size_t size;
  EXPECT(POSIGRAM_OVERLAP, posigram_model_build(all.accepting, 1, NULL, 0, &all, 36, &model));
  EXPECT(POSIGRAM_OVERLAP, posigram_model_build(accepting, 1, all.edges, 1, &all, 40, &model));
  OK(posigram_model_build(all.accepting, 1, all.edges, 1, all.table + 4, 16, &model));
  EXPECT(POSIGRAM_OVERLAP, posigram_model_save(&model, &name, 1, all.table, 16, &size));
  OK(posigram_model_save(&model, &name, 1, saved, sizeof saved, &size));
}

int main(void) {
  a_model_is_good_until_its_learner_is_fed();
  a_new_learner_in_the_block_brings_no_model_back();
  a_short_block_says_what_it_needs();
  no_input_may_lie_in_the_block();
  return 0;
}
