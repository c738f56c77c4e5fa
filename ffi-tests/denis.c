// Denis's algorithms T and A, in a static block of 8 KiB, and the teacher's side.
#include <string.h>

#include "check.h"

static uint32_t block[8192 / 4];

// The words over {0, 1} that end in 1.
static PosigramModel ends_in_one(void) {
  static uint32_t table[7];
  const uint8_t accepting[] = {0, 1};
  const PosigramTransition edges[] = {{0, 0, 0}, {0, 1, 1}, {1, 0, 0}, {1, 1, 1}};
  PosigramModel model;
  OK(posigram_model_build(accepting, 2, edges, COUNT(edges), table, sizeof table, &model));
  return model;
}

// A queue with room for three: 0 adds, 1 removes, and it must end empty.
static PosigramModel queue_of_three(void) {
  static uint32_t table[11];
  const uint8_t accepting[] = {1, 0, 0, 0};
  const PosigramTransition edges[] = {{0, 0, 1}, {1, 0, 2}, {1, 1, 0},
                                      {2, 0, 3}, {2, 1, 1}, {3, 1, 2}};
  PosigramModel model;
  OK(posigram_model_build(accepting, 4, edges, COUNT(edges), table, sizeof table, &model));
  return model;
}

static bool same(const PosigramModel *first, const PosigramModel *second) {
  uint32_t scratch[256];
  PosigramDifference difference;
  OK(posigram_model_compare(first, second, 1, scratch, sizeof scratch, &difference));
  return !difference.found;
}

static PosigramDenisTeacher *teacher_of(const PosigramModel *target) {
  static uint32_t memory[512];
  PosigramDenisTeacher *teacher;
  size_t size;
  OK(posigram_denis_teacher_memory(target, &size));
  CHECK(size <= sizeof memory);
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL,
         posigram_denis_teacher_create(memory, size - 4, target, 1, &teacher));
  CHECK(posigram_block_needed(memory, size - 4) == size);
  OK(posigram_denis_teacher_create(memory, size, target, 1, &teacher));
  return teacher;
}

static int simple_oracle(void *teacher, PosigramSymbol *word, size_t capacity, size_t *length) {
  PosigramStatus status = posigram_denis_teacher_draw_simple(teacher, word, capacity, length);
  return status != POSIGRAM_OK && status != POSIGRAM_BUFFER_TOO_SMALL;
}

static PosigramDenisSettings settings_for(uint32_t max_states) {
  return (PosigramDenisSettings){.size = sizeof(PosigramDenisSettings),
                                 .max_states = max_states,
                                 .alphabet = 2,
                                 .threshold = 0.01,
                                 .phase_one = 5000,
                                 .phase_two = 20000};
}

static PosigramDenisProgress progress_of(const PosigramDenis *denis) {
  PosigramDenisProgress progress = {.size = sizeof progress};
  OK(posigram_denis_progress(denis, &progress));
  return progress;
}

static void learns_from_an_oracle(PosigramModel target, uint32_t states) {
  PosigramDenisSettings settings = settings_for(states);
  PosigramDenis *denis;
  PosigramModel model;
  size_t found;
  OK(posigram_denis_create(block, sizeof block, &settings, &denis));
  OK(posigram_denis_run(denis, simple_oracle, teacher_of(&target)));
  CHECK(progress_of(denis).phase == POSIGRAM_DENIS_DONE && progress_of(denis).drawn == 25000);
  OK(posigram_denis_model(denis, &model, NULL));
  OK(posigram_model_states(&model, &found));
  CHECK(found == states && same(&model, &target));
}

static void learns_from_pushed_words(void) {
  PosigramModel target = ends_in_one(), model;
  PosigramDenisTeacher *teacher = teacher_of(&target);
  PosigramDenisSettings settings = settings_for(2);
  PosigramDenis *denis;
  PosigramSymbol word[40];
  size_t length;
  OK(posigram_denis_create(block, sizeof block, &settings, &denis));
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_denis_model(denis, &model, NULL));
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_denis_push_symbol(denis, 2));
  while (progress_of(denis).phase == POSIGRAM_DENIS_PHASE_ONE) {
    OK(posigram_denis_teacher_draw_blind(teacher, 2, word, COUNT(word), &length));
    OK(posigram_denis_push(denis, word, length));
  }
  CHECK(progress_of(denis).remaining == 20000 && progress_of(denis).skipped > 0);
  while (progress_of(denis).phase == POSIGRAM_DENIS_PHASE_TWO) {
    OK(posigram_denis_teacher_draw_blind(teacher, 2, word, COUNT(word), &length));
    for (size_t i = 0; i < length; i++) OK(posigram_denis_push_symbol(denis, word[i]));
    OK(posigram_denis_end_word(denis));
  }
  OK(posigram_denis_model(denis, &model, NULL));
  CHECK(same(&model, &target));

  // T's output is a teaching set, and A cannot work on it in the block that holds it.
  PosigramDenisSet set;
  uint32_t scratch[64];
  OK(posigram_denis_pairs(denis, &set));
  OK(posigram_denis_set_check(&set, &target, scratch, sizeof scratch, NULL));
  EXPECT(POSIGRAM_OVERLAP, posigram_denis_set_automaton(&set, block, sizeof block, &model, NULL));
}

// With no threshold, in calls that are all short, and across a reboot.
static void searches_in_steps(void) {
  static uint8_t flash[sizeof block];
  PosigramModel target = queue_of_three(), model;
  PosigramDenisTeacher *teacher = teacher_of(&target);
  PosigramDenisSettings settings = {
      .size = sizeof settings, .max_states = 4, .alphabet = 2, .search = 1, .examples = 8000};
  PosigramBuffer snapshot = {flash, sizeof flash, 0};
  PosigramDenis *denis;
  PosigramStatus status;
  PosigramSymbol word[200];
  size_t length;
  bool pending;
  OK(posigram_denis_create(block, sizeof block, &settings, &denis));
  while (progress_of(denis).remaining > 0) {
    OK(posigram_denis_teacher_draw_simple(teacher, word, COUNT(word), &length));
    for (size_t i = 0; i <= length; i += status == POSIGRAM_OK) {
      status = i < length ? posigram_denis_try_push_symbol(denis, word[i])
                          : posigram_denis_try_end_word(denis);
      OK(status == POSIGRAM_BUSY ? posigram_denis_step(denis, 1, &pending) : status);
    }
  }
  OK(posigram_denis_save(denis, posigram_buffer_write, &snapshot));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_denis_restore(block, 600, flash, sizeof flash, &denis));
  CHECK(posigram_block_needed(block, 600) > 600);
  OK(posigram_denis_restore(block, sizeof block, flash, sizeof flash, &denis));
  OK(posigram_denis_request_model(denis));
  do OK(posigram_denis_step(denis, 1, &pending));
  while (pending);
  OK(posigram_denis_model(denis, &model, NULL));
  CHECK(same(&model, &target) && progress_of(denis).checked > 0);
  CHECK(progress_of(denis).threshold > 0 && progress_of(denis).threshold < 1);
}

static void says_how_much_memory_would_do(void) {
  PosigramModel target = queue_of_three();
  PosigramDenisSettings settings = settings_for(4);
  PosigramDenis *denis;
  OK(posigram_denis_create(block, 700, &settings, &denis));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_denis_run(denis, simple_oracle, teacher_of(&target)));
  size_t needed = progress_of(denis).memory_needed;
  CHECK(needed > 700 && needed <= sizeof block && needed == posigram_block_needed(block, 700));
  OK(posigram_denis_create(block, needed, &settings, &denis));
  OK(posigram_denis_run(denis, simple_oracle, teacher_of(&target)));
}

static void plans(void) {
  PosigramDenisSettings settings = {.size = sizeof settings, .max_states = 4, .alphabet = 2};
  PosigramDenisPlan plan = {.size = sizeof plan};
  OK(posigram_denis_plan(&settings, &plan));
  CHECK(plan.threshold == 0.0625 && plan.phase_one == 9840 && plan.phase_two == 8509399);
  CHECK(plan.memory <= sizeof block);
  settings.delta = 2;
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_denis_plan(&settings, &plan));
  EXPECT(POSIGRAM_NULL_POINTER, posigram_denis_plan(NULL, &plan));
}

// Stops the run, after finding that the learner cannot be used from inside it.
static int meddling_oracle(void *denis, PosigramSymbol *word, size_t capacity, size_t *length) {
  (void)word, (void)capacity, (void)length;
  EXPECT(POSIGRAM_BUSY, posigram_denis_end_word(denis));
  return 1;
}

static void survives_a_bad_oracle(void) {
  PosigramDenisSettings settings = settings_for(2);
  PosigramDenis *denis;
  OK(posigram_denis_create(block, sizeof block, &settings, &denis));
  EXPECT(POSIGRAM_NULL_POINTER, posigram_denis_run(denis, NULL, NULL));
  EXPECT(POSIGRAM_TEACHER_FAILED, posigram_denis_run(denis, meddling_oracle, denis));
  OK(posigram_denis_push(denis, NULL, 0));
  CHECK(progress_of(denis).drawn == 1);
}

// Appends a word of a set to `text`, as digits, and then `end`.
static void spell(const PosigramDenisSet *set, uint32_t number, char *text, const char *end) {
  PosigramSymbol word[8];
  size_t length;
  OK(posigram_denis_set_word(set, number, word, COUNT(word), &length));
  for (size_t i = 0; i < length; i++) strcat(text, word[i] ? "1" : "0");
  strcat(text, end);
}

static void teaches_example_4(void) {
  PosigramModel target = ends_in_one(), model;
  PosigramDenisSet set;
  PosigramDenisCell cells[8];
  char text[64] = "";
  size_t count, size;
  OK(posigram_denis_teacher_set(teacher_of(&target), &set));
  OK(posigram_denis_set_cells(&set, cells, COUNT(cells), &count));
  for (size_t i = 0; i < count; i++) {
    spell(&set, cells[i].prefix, text, ",");
    spell(&set, cells[i].suffix, text, " ");
  }
  CHECK(strcmp(text, ",1 0,1 1, 1,1 10,1 11, 11,1 ") == 0);
  EXPECT(POSIGRAM_BAD_SIZE, posigram_denis_set_word(&set, 1000, NULL, 0, &count));

  OK(posigram_denis_set_check_memory(&set, &target, &size));
  OK(posigram_denis_set_check(&set, &target, block, size, NULL));
  OK(posigram_denis_set_automaton_memory(&set, &size));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_denis_set_automaton(&set, block, 12, &model, NULL));
  CHECK(posigram_block_needed(block, 12) == size);
  OK(posigram_denis_set_automaton(&set, block, size, &model, NULL));
  CHECK(same(&model, &target));
}

static void names_a_conflict(void) {
  const PosigramSymbol zero_one[] = {0, 1}, *one = zero_one + 1;
  const PosigramDenisPair pairs[] = {{NULL, 0, one, 1}, {zero_one, 1, one, 1}, {one, 1, NULL, 0},
                                     {one, 1, one, 1},  {zero_one, 2, NULL, 0}};
  uint32_t store[64];
  PosigramDenisSet set = {0};
  PosigramDenisFlaw flaw;
  PosigramModel model;
  char text[16] = "";
  size_t size;
  EXPECT(POSIGRAM_BAD_HANDLE, posigram_denis_set_automaton_memory(&set, &size));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL,
         posigram_denis_set_build(pairs, COUNT(pairs), store, 0, &set, &size));
  CHECK(size <= sizeof store);
  OK(posigram_denis_set_build(pairs, COUNT(pairs), store, size, &set, &size));
  EXPECT(POSIGRAM_NO_TEACHING_SET,
         posigram_denis_set_automaton(&set, block, sizeof block, &model, &flaw));
  spell(&set, flaw.first, text, ",");
  spell(&set, flaw.second, text, "");
  CHECK(flaw.kind == POSIGRAM_DENIS_FLAW_KIND_CONFLICT);
  CHECK(strcmp(text, ",0") == 0 && flaw.letter == 1);
}

static void encodes_example_1(void) {
  const char *expected = "110011110000011100111101";
  PosigramModel target = ends_in_one(), model;
  PosigramSymbol code[32];
  size_t length;
  OK(posigram_denis_encode(&target, 2, code, COUNT(code), &length));
  CHECK(length == strlen(expected));
  for (size_t i = 0; i < length; i++) CHECK(code[i] == expected[i] - '0');
  EXPECT(POSIGRAM_TRUNCATED, posigram_denis_decode(code, length - 1, 2, block, 96, &model));
  OK(posigram_denis_decode(code, length, 2, block, 96, &model));
  CHECK(same(&model, &target));
}

int main(void) {
  learns_from_an_oracle(ends_in_one(), 2);
  learns_from_an_oracle(queue_of_three(), 4);
  learns_from_pushed_words();
  searches_in_steps();
  says_how_much_memory_would_do();
  plans();
  survives_a_bad_oracle();
  teaches_example_4();
  names_a_conflict();
  encodes_example_1();
  return 0;
}
