// Learns a language of brackets through callbacks, in each of the three ways.
#include <string.h>

#include "check.h"

// The language: one or more pairs of round or square brackets, properly nested.
enum { OPEN_ROUND, CLOSE_ROUND, OPEN_SQUARE, CLOSE_SQUARE, SYMBOLS };
enum { LONGEST = 8 };

typedef struct {
  PosigramSymbol word[64];
  uint32_t random;
  long answers_left;
} Tutor;

static uint32_t memory[4096], scratch[4096];

static bool is_balanced(const PosigramSymbol *word, size_t length) {
  PosigramSymbol expected[256];
  size_t depth = 0;
  for (size_t i = 0; i < length; i++) {
    if (word[i] == OPEN_ROUND || word[i] == OPEN_SQUARE) {
      CHECK(depth < COUNT(expected));
      expected[depth++] = word[i] + 1;
    } else if (depth == 0 || expected[--depth] != word[i]) {
      return false;
    }
  }
  return length > 0 && depth == 0;
}

static bool accepts(const PosigramGrammar *grammar, const PosigramSymbol *word, size_t length) {
  PosigramStatus status = posigram_grammar_accepts(grammar, word, length, scratch, sizeof scratch);
  CHECK(status == POSIGRAM_OK || status == POSIGRAM_REJECTED);
  return status == POSIGRAM_OK;
}

static int is_member(void *context, const PosigramSymbol *word, size_t length) {
  Tutor *tutor = context;
  return tutor->answers_left-- > 0 ? is_balanced(word, length) : -1;
}

// Compares on every word of up to LONGEST symbols.
static int counterexample(void *context, const PosigramGrammar *hypothesis,
                          const PosigramSymbol **word, size_t *length) {
  Tutor *tutor = context;
  *word = tutor->word;
  for (*length = 0; *length <= LONGEST; ++*length) {
    for (uint32_t digits = 0; digits < 1u << 2 * *length; digits++) {
      for (size_t i = 0; i < *length; i++) tutor->word[i] = digits >> 2 * i & 3;
      if (accepts(hypothesis, *word, *length) != is_balanced(*word, *length)) return 1;
    }
  }
  return 0;
}

// Inserts some pairs of brackets at random places.
static int draw(void *context, const PosigramSymbol **word, size_t *length) {
  Tutor *tutor = context;
  *word = tutor->word;
  *length = 0;
  do {
    tutor->random = tutor->random * 1664525 + 1013904223;
    size_t at = (tutor->random >> 16) % (*length + 1);
    memmove(tutor->word + at + 2, tutor->word + at, (*length - at) * sizeof **word);
    tutor->word[at] = tutor->random >> 15 & 1 ? OPEN_ROUND : OPEN_SQUARE;
    tutor->word[at + 1] = tutor->word[at] + 1;
    *length += 2;
  } while (*length < COUNT(tutor->word) && tutor->random >> 30);
  return 1;
}

static int all_in_one_block(void *context, const PosigramRule *a, const PosigramRule *b) {
  (void)context, (void)a, (void)b;
  return 1;
}

static Tutor tutor;
static const PosigramGrammarTeacher teacher = {.size = sizeof teacher,
                                               .context = &tutor,
                                               .is_member = is_member,
                                               .counterexample = counterexample,
                                               .draw = draw};

static PosigramGrammarLearner *new_learner(void) {
  PosigramGrammarLearner *learner;
  tutor = (Tutor){.answers_left = 1000000};
  OK(posigram_grammar_learner_create(memory, sizeof memory, SYMBOLS, &learner));
  return learner;
}

static PosigramGrammarReport report_of(const PosigramGrammarLearner *learner) {
  PosigramGrammarReport report = {.size = sizeof report};
  OK(posigram_grammar_learner_report(learner, &report));
  return report;
}

// The grammar must be right on all short words, on long members, and on its own words.
static void check_language(const PosigramGrammar *grammar) {
  static uint32_t block[512];
  PosigramGrammarGenerator *generator;
  const PosigramSymbol *word;
  size_t length;
  CHECK(counterexample(&tutor, grammar, &word, &length) == 0);
  OK(posigram_grammar_generator_create(block, sizeof block, grammar, 7, &generator));
  for (int i = 0; i < 200; i++) {
    draw(&tutor, &word, &length);
    CHECK(accepts(grammar, word, length));
    OK(posigram_grammar_generator_next(generator, tutor.word, COUNT(tutor.word), &length));
    CHECK(is_balanced(tutor.word, length));
  }
}

static void learns_exactly_and_reloads(void) {
  PosigramGrammarLearner *learner = new_learner();
  const PosigramSymbol sample[] = {OPEN_ROUND, OPEN_SQUARE, CLOSE_SQUARE, CLOSE_ROUND};
  PosigramGrammar grammar, loaded, tidy;
  OK(posigram_grammar_learner_add_sample(learner, sample, COUNT(sample)));
  OK(posigram_grammar_learn_exact(learner, &teacher, NULL, &grammar));
  CHECK(report_of(learner).mode == POSIGRAM_GRAMMAR_TERMINATED);
  CHECK(report_of(learner).membership_queries == (uint64_t)(1000000 - tutor.answers_left));

  PosigramRule rules[64];
  CHECK(grammar.count <= COUNT(rules));
  for (size_t i = 0; i < grammar.count; i++) rules[i] = grammar.rules[grammar.count - 1 - i];
  loaded = (PosigramGrammar){rules, grammar.count, 0};
  EXPECT(POSIGRAM_RULES_OUT_OF_ORDER, posigram_grammar_accepts(&loaded, NULL, 0, scratch, 64));
  OK(posigram_grammar_build(rules, grammar.count, grammar.empty_word, &loaded));

  size_t size;
  OK(posigram_grammar_tidy_memory(&loaded, &size));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_grammar_tidy(&loaded, memory, size - 4, &tidy));
  OK(posigram_grammar_tidy(&loaded, memory, size, &tidy));
  check_language(&tidy);
  OK(posigram_grammar_accepts_memory(&tidy, COUNT(sample), &size));
  OK(posigram_grammar_accepts(&tidy, sample, COUNT(sample), scratch, size));
}

static void learns_from_random_examples(void) {
  PosigramGrammarLearner *learner = new_learner();
  PosigramGrammarOptions options = {.size = sizeof options, .epsilon = 0.05};
  PosigramGrammar grammar;
  OK(posigram_grammar_learn_pac(learner, &teacher, &options, &grammar));
  CHECK(report_of(learner).epsilon == 0.05 && report_of(learner).draws > 0);
  check_language(&grammar);

  uint64_t examples;
  OK(posigram_grammar_sample_size(&options, 8, 0.1, &examples));
  learner = new_learner();
  while (examples--) {
    const PosigramSymbol *word;
    size_t length;
    draw(&tutor, &word, &length);
    OK(posigram_grammar_learner_add_example(learner, word, length));
  }
  OK(posigram_grammar_learn_from_examples(learner, &teacher, &options, &grammar));
  CHECK(report_of(learner).epsilon > 0.05 && report_of(learner).epsilon < 1);
  check_language(&grammar);
}

static void goes_on_after_errors(void) {
  PosigramGrammarLearner *learner = new_learner();
  PosigramGrammarOptions options = {.size = sizeof options, .max_queries = 5};
  PosigramGrammarTeacher other = teacher;
  PosigramGrammar grammar;
  EXPECT(POSIGRAM_BUDGET_SPENT, posigram_grammar_learn_exact(learner, &teacher, &options, &grammar));
  options = (PosigramGrammarOptions){.size = sizeof options, .mode = 4};
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_grammar_learn_pac(learner, &teacher, &options, &grammar));
  options = (PosigramGrammarOptions){.size = sizeof options, .fixed_sample = 1};
  EXPECT(POSIGRAM_INCOMPLETE_SAMPLE, posigram_grammar_learn_pac(learner, &teacher, &options, &grammar));
  other.same_block = all_in_one_block;
  EXPECT(POSIGRAM_NO_GRAMMAR_IN_PARTITION, posigram_grammar_learn_exact(learner, &other, NULL, &grammar));
  other.draw = NULL;
  EXPECT(POSIGRAM_NULL_POINTER, posigram_grammar_learn_pac(learner, &other, NULL, &grammar));

  PosigramSymbol word[] = {CLOSE_ROUND, SYMBOLS};
  size_t length;
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_grammar_learner_add_example(learner, word, 2));
  OK(posigram_grammar_learner_add_example(learner, word, 1));
  EXPECT(POSIGRAM_TEACHER_CONTRADICTS, posigram_grammar_learn_exact(learner, &teacher, NULL, &grammar));
  OK(posigram_grammar_learner_disputed_word(learner, &word[1], 1, &length));
  CHECK(length == 1 && word[1] == CLOSE_ROUND);

  tutor.answers_left = 10;
  EXPECT(POSIGRAM_TEACHER_FAILED, posigram_grammar_learn_exact(learner, &teacher, NULL, &grammar));
  tutor.answers_left = 1000000;
  OK(posigram_grammar_learn_exact(learner, &teacher, NULL, &grammar));
  check_language(&grammar);
}

int main(void) {
  learns_exactly_and_reloads();
  learns_from_random_examples();
  goes_on_after_errors();
  return 0;
}
