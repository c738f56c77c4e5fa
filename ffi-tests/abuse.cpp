// Every function of the header, with null, misaligned, short and uninitialised arguments, and in
// the wrong order.
#include "abuse.hpp"

#include <fstream>
#include <vector>

static uint32_t block[2048], other[2048], scratch[2048];
static const PosigramSymbol WORD[] = {0, 1};
static PosigramSymbol symbols[256];
static size_t count;
static bool flag;

// The words over {0, 1} that end in 1.
static PosigramModel example() {
  static uint32_t table[7];
  const uint8_t accepting[] = {0, 1};
  const PosigramTransition edges[] = {{0, 0, 0}, {0, 1, 1}, {1, 0, 0}, {1, 1, 1}};
  PosigramModel model;
  ABUSE(posigram_model_build, accepting, 2, edges, 4, table, sizeof table, &model);
  return model;
}

static void models(const PosigramModel *model) {
  PosigramModel made;
  PosigramEdge edges[2];
  PosigramDifference difference;
  ABUSE(posigram_model_states, model, &count);
  ABUSE(posigram_model_is_accepting, model, 0, &flag);
  ABUSE(posigram_model_edges, model, 0, edges, 2, &count);
  ABUSE(posigram_model_accepts, model, WORD, 2);
  ABUSE(posigram_model_minimize_memory, model, &count);
  ABUSE(posigram_model_minimize, model, block, count, &made);
  ABUSE(posigram_model_compare, model, &made, 1, scratch, 256, &difference);

  PosigramName names[] = {{"a", 1}, {"b", 1}};
  size_t size;
  ABUSE(posigram_model_save, model, names, 2, other, 64, &size);
  ABUSE(posigram_model_load, other, size, &made);
  ABUSE(posigram_model_load_names, other, size, names, 2, &count);
  names[1].text = nullptr;
  EXPECT(POSIGRAM_NULL_POINTER, posigram_model_save(model, names, 2, block, 64, &size));

  PosigramGenerator *generator;
  ABUSE(posigram_generator_memory, model, &size);
  ABUSE(posigram_generator_create, block, size, model, 1, &generator);
  ABUSE(posigram_generator_next, generator, symbols, 256, &count);
}

static void whole_models(const PosigramModel *bare) {
  static uint32_t table[256];
  const uint32_t counts[] = {5, 20, 20, 5, 0, 10};
  PosigramSymbols *names;
  PosigramSymbol symbol;
  PosigramName name;
  ABUSE(posigram_symbols_create, table, sizeof table, &names);
  ABUSE(posigram_symbols_intern, names, "a", 1, &symbol);
  ABUSE(posigram_symbols_find, names, "a", 1, &symbol);
  ABUSE(posigram_symbols_name, names, 0, &name);

  const PosigramName pairs[] = {{"a/x", 3}, {"b/y", 3}};
  const PosigramModelDetails details{sizeof details, 0, nullptr, pairs, 2, counts, 6, "/", nullptr};
  PosigramModel whole, made, *model = &whole;
  PosigramModelInfo info{};
  PosigramResponse response;
  PosigramVerdict verdict;
  uint32_t times;
  info.size = sizeof info;
  ABUSE(posigram_model_copy_memory, bare, &details, &count);
  ABUSE(posigram_model_copy, bare, &details, other, count, model);
  ABUSE(posigram_model_info, model, &info);
  ABUSE(posigram_model_count, model, 0, 0, &times);
  ABUSE(posigram_model_name, model, 0, &name);
  ABUSE(posigram_model_symbol, model, "a/x", 3, &symbol);
  ABUSE(posigram_model_response, model, 0, "a", 1, &response);
  ABUSE(posigram_model_check_many, model, WORD, 2, &verdict, 1, &count);
  ABUSE(posigram_model_compare_memory, model, bare, &count);
  ABUSE(posigram_model_prune_memory, model, &count);
  ABUSE(posigram_model_prune, model, 6, block, count, &made);
  ABUSE(posigram_model_merge_memory, model, model, &count);
  std::vector<uint32_t> room(count / 4);
  ABUSE(posigram_model_merge, model, model, room.data(), count, &made);
  auto tell = [](void *, const PosigramChange *) { return 0; };
  ABUSE(posigram_model_changes_memory, model, bare, &count);
  ABUSE_OPTIONAL(5, posigram_model_changes, model, bare, block, count, tell, &flag);

  auto write = [](void *, const uint8_t *, size_t) { return 0; };
  ABUSE_OPTIONAL(3, posigram_model_write_dfa, model, &details, write, &flag);
  ABUSE_OPTIONAL(3, posigram_model_write_json, model, &details, write, &flag);
  ABUSE_OPTIONAL(3, posigram_model_write_dot, model, &details, write, &flag);
  ABUSE_OPTIONAL(3, posigram_model_write_att, model, &details, write, &flag);
  ABUSE_OPTIONAL(3, posigram_model_write_att_symbols, model, &details, write, &flag);
  ABUSE(posigram_model_write_memory, model, &details, &count);
  ABUSE_OPTIONAL(6, posigram_model_write_header, model, &details, "m", block, count, write, &flag);
  ABUSE_OPTIONAL(6, posigram_model_write_mermaid, model, &details, 0, block, count, write, &flag);
  ABUSE_OPTIONAL(6, posigram_model_write_picture, model, &details, 0, block, count, write, &flag);

  PosigramGenerator *generator;
  ABUSE(posigram_generator_by_counts_memory, model, &count);
  ABUSE(posigram_generator_create_by_counts, block, count, model, 1, &generator);

  PosigramSuite *suite;
  PosigramSuiteSize extent = {sizeof extent, 0, 0, 0};
  PosigramTest test;
  bool found;
  ABUSE(posigram_suite_memory, model, 1, &count);
  ABUSE(posigram_suite_create, block, count, model, 1, &suite);
  ABUSE(posigram_suite_size, suite, &extent);
  ABUSE(posigram_suite_next, suite, &test, &found);

  PosigramScorer *scorer;
  PosigramScore score;
  PosigramPrediction next[2];
  PosigramState state = 0;
  float surprises[3];
  ABUSE(posigram_scorer_memory, model, &count);
  ABUSE(posigram_scorer_create, block, count, model, &scorer);
  ABUSE(posigram_scorer_score, scorer, WORD, 2, &score);
  ABUSE(posigram_scorer_score_many, scorer, WORD, 2, &score, 1, &count);
  ABUSE(posigram_scorer_surprises, scorer, WORD, 2, surprises, 3, &count);
  ABUSE(posigram_scorer_step, scorer, &state, 0, surprises);
  PosigramCursor cursor = {};
  ABUSE(posigram_scorer_advance, scorer, &cursor, 0, surprises);
  ABUSE(posigram_scorer_predict, scorer, WORD, 2, next, 2, &count);
}

static void monitors(const PosigramModel *model) {
  PosigramMonitor monitor;
  ABUSE(posigram_monitor_init, &monitor, model);
  ABUSE(posigram_monitor_index_memory, model, &count);
  ABUSE(posigram_monitor_init_indexed, &monitor, model, block, count);
  ABUSE(posigram_monitor_push, &monitor, 0);
  ABUSE(posigram_monitor_push_many, &monitor, WORD, 2, &count);
  ABUSE(posigram_monitor_allowed, &monitor, symbols, 2, &count, &flag);
  ABUSE(posigram_monitor_end, &monitor);
}

// A model whose table was written over gives wrong answers or a status, and does no harm.
static void stale_models(const PosigramModel *model) {
  for (uint32_t rubbish : {0u, 7u, 0x20007u, UINT32_MAX}) {
    PosigramModel stale, made;
    PosigramMonitor monitor;
    PosigramGenerator *generator;
    OK(posigram_model_minimize(model, block, sizeof block, &stale));
    OK(posigram_monitor_init(&monitor, &stale));
    OK(posigram_generator_create(other, sizeof other, &stale, 1, &generator));
    std::fill(std::begin(block), std::end(block), rubbish);
    EXPECT(POSIGRAM_REJECTED, posigram_monitor_push(&monitor, 1));
    EXPECT(POSIGRAM_REJECTED, posigram_model_accepts(&stale, WORD, 2));
    OK(posigram_generator_next(generator, symbols, 256, &count));
    EXPECT(POSIGRAM_BAD_HANDLE, posigram_model_minimize(&stale, scratch, sizeof scratch, &made));
  }
}

// A handle is refused if it is of another type, was copied elsewhere, or has been replaced.
static void stale_handles(const PosigramModel *model) {
  alignas(8) static uint32_t first[256], second[256];
  PosigramGenerator *generator;
  PosigramDenisTeacher *teacher;
  OK(posigram_generator_create(first, sizeof first, model, 1, &generator));
  auto impostor = reinterpret_cast<PosigramDenis *>(generator);
  EXPECT(POSIGRAM_BAD_HANDLE, posigram_denis_end_word(impostor));
  std::memcpy(second, first, sizeof first);
  auto copy = reinterpret_cast<PosigramGenerator *>(second);
  EXPECT(POSIGRAM_BAD_HANDLE, posigram_generator_next(copy, symbols, 256, &count));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, posigram_denis_teacher_create(first, 512, model, 1, &teacher));
  EXPECT(POSIGRAM_BAD_HANDLE, posigram_generator_next(generator, symbols, 256, &count));
}

static void live_monitors(const PosigramModel *model) {
  PosigramLiveMonitor *monitor;
  PosigramAlarm alarm;
  ABUSE(posigram_live_monitor_memory_in_place, model, 2, &count);
  ABUSE(posigram_live_monitor_create_in_place, block, count, model, 2, &monitor);
  ABUSE(posigram_live_monitor_gather_incidents, monitor);
  ABUSE(posigram_live_monitor_ignore_times, monitor);
  ABUSE(posigram_live_monitor_memory, model, 2, &count);
  ABUSE(posigram_live_monitor_create, block, count, model, 2, &monitor);
  ABUSE_OPTIONAL(4, posigram_live_monitor_push, monitor, 0, 0, 7, &alarm);
  ABUSE_OPTIONAL(4, posigram_live_monitor_push_symbol, monitor, 1, 0, 7, &alarm);
  const uint8_t payload[2] = {};
  PosigramIncident incident;
  ABUSE_OPTIONAL(6, posigram_live_monitor_push_frame, monitor, 1, 0, 7, payload, 2, &alarm);
  ABUSE_OPTIONAL(6, posigram_live_monitor_push_symbol_frame, monitor, 1, 0, 7, payload, 2, &alarm);
  ABUSE(posigram_live_monitor_closed, monitor, &incident);
  ABUSE_OPTIONAL(2, posigram_live_monitor_tick, monitor, 0, &alarm);
  ABUSE_OPTIONAL(2, posigram_live_monitor_end, monitor, 7, &alarm);
  EXPECT(POSIGRAM_REJECTED, posigram_live_monitor_push(monitor, UINT32_MAX, 0, 7, nullptr));
  ABUSE(posigram_live_monitor_gap, monitor);
  ABUSE(posigram_live_monitor_gap_in, monitor, 8);
  ABUSE(posigram_live_monitor_abandon, monitor, 8);
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_live_monitor_create(block, count, model, 0, &monitor));
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL,
         posigram_live_monitor_create(block, count, model, 1 << 20, &monitor));

  PosigramKeys *keys;
  ABUSE(posigram_keys_create, other, posigram_keys_memory(1), 1, &keys);
  ABUSE(posigram_keys_intern, keys, 0x7E0, symbols);
  EXPECT(POSIGRAM_TOO_MANY_KEYS, posigram_keys_intern(keys, 0x7E8, symbols));
}

static void traffics(const PosigramModel *known) {
  PosigramTraffic *traffic;
  PosigramModel model;
  PosigramName name;
  PosigramTrafficSettings settings{};
  PosigramTrafficStats stats{};
  PosigramLearnerStats learned{};
  PosigramSymbolInfo info{};
  settings.size = sizeof settings, stats.size = sizeof stats;
  learned.size = sizeof learned, info.size = sizeof info;
  settings.symbols = 8, settings.text = 32, settings.queue = 16, settings.learner_bytes = 4096;
  const uint8_t payload[2] = {};
  const uint32_t key = 0x7E0;
  ABUSE_OPTIONAL(0, posigram_traffic_memory, &settings, &count);
  ABUSE_OPTIONAL(2, posigram_traffic_create, block, count, &settings, &traffic);
  ABUSE(posigram_traffic_set_max_states, traffic, 9);
  ABUSE(posigram_traffic_set_noise, traffic, 0);
  ABUSE(posigram_traffic_set_contexts, traffic, false);
  ABUSE(posigram_traffic_set_mealy, traffic, "/");
  ABUSE_OPTIONAL(3, posigram_traffic_symbol, traffic, "a/b", 3, &key, symbols);
  EXPECT(POSIGRAM_NOT_MEALY, posigram_traffic_symbol(traffic, "c", 1, &key, symbols));
  ABUSE(posigram_traffic_name, traffic, 0, &name);

  OK(posigram_traffic_create(block, count, &settings, &traffic));
  ABUSE(posigram_traffic_symbol_of_key, traffic, key, symbols);
  ABUSE(posigram_traffic_feed, traffic, WORD, 2, 5);
  ABUSE(posigram_traffic_feed_bad, traffic, WORD + 1, 1);
  ABUSE(posigram_traffic_feed_many, traffic, WORD, 2);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_traffic_feed(traffic, WORD, 2, 1));
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_traffic_push(traffic, 8, 0, 0, nullptr, 0));
  ABUSE(posigram_traffic_push, traffic, 0, 0, 0, payload, 2);
  ABUSE(posigram_traffic_offer, traffic, 1, 0, 0, payload, 2);
  ABUSE(posigram_traffic_end, traffic, 0);
  ABUSE(posigram_traffic_gap, traffic);
  ABUSE(posigram_traffic_gap_in, traffic, 0);
  ABUSE(posigram_traffic_abandon, traffic, 0);
  ABUSE(posigram_traffic_step, traffic, 1, &flag);
  while (flag) OK(posigram_traffic_step(traffic, 1, &flag));
  ABUSE(posigram_traffic_request_model, traffic);
  ABUSE(posigram_traffic_model_memory, traffic, &count);
  EXPECT(POSIGRAM_OVERLAP, posigram_traffic_model(traffic, nullptr, block, count, &model));
  ABUSE_OPTIONAL(1, posigram_traffic_model, traffic, nullptr, other, count, &model);
  ABUSE(posigram_model_symbol_info, &model, 1, &info);
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, posigram_model_symbol_info(&model, 2, &info));
  ABUSE_OPTIONAL(2, posigram_traffic_stats, traffic, &stats, &learned);

  PosigramBuffer buffer{reinterpret_cast<uint8_t *>(scratch), sizeof scratch, 0};
  auto discard = [](void *, const uint8_t *, size_t) { return 0; };
  ABUSE_OPTIONAL(2, posigram_traffic_save, traffic, discard, nullptr);
  OK(posigram_traffic_save(traffic, posigram_buffer_write, &buffer));
  ABUSE(posigram_traffic_saved_settings, buffer.bytes, buffer.written, &settings);
  ABUSE_OPTIONAL(2, posigram_traffic_restore, block, sizeof block, &settings, buffer.bytes,
                 buffer.written, &traffic);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_traffic_teach(traffic, known));
  ABUSE(posigram_traffic_settings_of, known, &settings);
  OK(posigram_traffic_create(block, sizeof block, &settings, &traffic));
  ABUSE(posigram_traffic_teach, traffic, known);
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_traffic_finish(traffic, discard, nullptr));
  settings.mode = POSIGRAM_MODE_STREAM, settings.senders = POSIGRAM_SENDERS_EACH;
  settings.payload = 2;
  OK(posigram_traffic_create(block, sizeof block, &settings, &traffic));
  OK(posigram_traffic_push(traffic, 0, 0, 0, payload, 2));
  ABUSE_OPTIONAL(2, posigram_traffic_finish, traffic, discard, nullptr);
  settings.senders = 4;
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_traffic_memory(&settings, &count));

  PosigramTrafficSettings bus{};
  bus.size = sizeof bus, bus.mode = POSIGRAM_MODE_STREAM, bus.senders = POSIGRAM_SENDERS_EACH;
  bus.payload = 8, bus.symbols = 2;
  OK(posigram_traffic_create(block, sizeof block, &bus, &traffic));
  ABUSE_OPTIONAL(2, posigram_traffic_finish, traffic, discard, nullptr);
  EXPECT(POSIGRAM_INVALID_SETTING, posigram_traffic_finish(traffic, discard, nullptr));
}

static void watchers() {
  PosigramWatcher *watcher;
  PosigramAlarm alarm;
  PosigramWatcherSettings settings{};
  PosigramWatcherStatus status{};
  settings.size = sizeof settings, settings.learner = 4096, status.size = sizeof status;
  settings.edges = 16, settings.queue = 16, settings.keys = 8;
  PosigramBuffer buffer{reinterpret_cast<uint8_t *>(scratch), sizeof scratch, 0};
  auto discard = [](void *, const uint8_t *, size_t) { return 0; };
  ABUSE_OPTIONAL(0, posigram_watcher_memory, &settings, &count);
  ABUSE_OPTIONAL(2, posigram_watcher_create, block, count, &settings, &watcher);
  ABUSE_OPTIONAL(4, posigram_watcher_push, watcher, 0x7E0, 0, 0, &alarm);
  const uint8_t payload[2] = {};
  ABUSE_OPTIONAL(6, posigram_watcher_push_frame, watcher, 0x7E0, 0, 0, payload, 2, &alarm);
  PosigramIncident incident;
  ABUSE(posigram_watcher_closed, watcher, &incident);
  ABUSE(posigram_watcher_is_watching, watcher, &flag);
  ABUSE_OPTIONAL(2, posigram_watcher_tick, watcher, 0, &alarm);
  ABUSE_OPTIONAL(2, posigram_watcher_end, watcher, 0, &alarm);
  ABUSE(posigram_watcher_gap, watcher);
  ABUSE(posigram_watcher_gap_in, watcher, 0);
  ABUSE(posigram_watcher_abandon, watcher, 0);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_watcher_save_model(watcher, discard, nullptr));
  ABUSE(posigram_watcher_advance, watcher);
  ABUSE(posigram_watcher_step, watcher, 1, &flag);
  while (flag) OK(posigram_watcher_step(watcher, 1, &flag));
  ABUSE(posigram_watcher_status, watcher, &status);
  ABUSE_OPTIONAL(2, posigram_watcher_save_model, watcher, discard, nullptr);
  ABUSE_OPTIONAL(2, posigram_watcher_save, watcher, discard, nullptr);
  OK(posigram_watcher_save(watcher, posigram_buffer_write, &buffer));
  ABUSE_OPTIONAL(2, posigram_watcher_restore, other, count, &settings, buffer.bytes, buffer.written,
                 &watcher);
  PosigramWatcher *checker;
  ABUSE(posigram_watcher_split_memory, watcher, &count);
  ABUSE(posigram_watcher_split, watcher, block, count, &checker);
}

static void learners() {
  static PosigramLearner *learner;
  const PosigramLearnerSettings settings{sizeof settings, 0, 0};
  PosigramLearnerStats stats{};
  stats.size = sizeof stats;
  PosigramLearnerTrust trust{sizeof trust, 0, 0};
  PosigramModel model;
  uint32_t times;
  std::vector<uint8_t> snapshot;
  auto write = [](void *context, const uint8_t *bytes, size_t size) {
    EXPECT(POSIGRAM_BUSY, posigram_learner_feed(learner, WORD, 2));
    auto kept = static_cast<std::vector<uint8_t> *>(context);
    if (kept) kept->insert(kept->end(), bytes, bytes + size);
    return kept ? 0 : 1;
  };
  ABUSE(posigram_learner_memory, 4, 2, 10, 20, &count);
  ABUSE_OPTIONAL(2, posigram_learner_create, block, sizeof block, &settings, &learner);
  ABUSE(posigram_learner_set_noise, learner, 0.01f);
  ABUSE(posigram_learner_set_contexts, learner, true);
  ABUSE(posigram_learner_set_max_states, learner, 100);
  ABUSE(posigram_learner_set_request, learner, 0, 0);
  ABUSE(posigram_learner_feed_counted, learner, WORD, 2, 0);
  ABUSE(posigram_learner_feed, learner, WORD, 2);
  ABUSE(posigram_learner_feed_many, learner, WORD, 2);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_learner_feed_bad(learner, WORD, 2));
  ABUSE(posigram_learner_push, learner, 1);
  ABUSE(posigram_learner_end, learner);
  ABUSE(posigram_learner_try_push, learner, 0);
  ABUSE(posigram_learner_try_end, learner);
  ABUSE(posigram_learner_gap, learner);
  ABUSE(posigram_learner_try_gap, learner);
  ABUSE(posigram_learner_try_abandon, learner);
  ABUSE(posigram_learner_abandon, learner);
  ABUSE(posigram_learner_feed_bad, learner, WORD + 1, 1);
  ABUSE(posigram_learner_request_model, learner);
  EXPECT(POSIGRAM_BUSY, posigram_learner_try_push(learner, 0));
  EXPECT(POSIGRAM_BUSY, posigram_learner_save(learner, write, &snapshot));
  ABUSE(posigram_learner_step, learner, 1, &flag);
  ABUSE(posigram_learner_model, learner, &model);
  ABUSE(posigram_learner_trust, learner, &trust);
  ABUSE(posigram_learner_count, learner, 0, 0, &times);
  ABUSE(posigram_learner_stats, learner, &stats);
  ABUSE_OPTIONAL(2, posigram_learner_save, learner, write, &snapshot);
  ABUSE(posigram_learner_restore, other, sizeof other, snapshot.data(), snapshot.size(), &learner);

  // An older program knows fewer fields, and the rest are left alone. A newer one is refused.
  stats.size = offsetof(PosigramLearnerStats, symbols), stats.traces = 0, stats.symbols = 99;
  OK(posigram_learner_stats(learner, &stats));
  CHECK(stats.traces == 4 && stats.symbols == 99);
  stats.size = sizeof stats + 8;
  EXPECT(POSIGRAM_BAD_SIZE, posigram_learner_stats(learner, &stats));
  const PosigramLearnerSettings older{offsetof(PosigramLearnerSettings, risk), 1, -1};
  OK(posigram_learner_create(block, sizeof block, &older, &learner));
}

static PosigramDenisTeacher *denis_teachers(const PosigramModel *model) {
  PosigramDenisTeacher *teacher;
  PosigramDenisSet set;
  PosigramDenisCell cells[16];
  PosigramDenisFlaw flaw;
  PosigramModel made;
  ABUSE(posigram_denis_teacher_memory, model, &count);
  ABUSE(posigram_denis_teacher_create, other, count, model, 1, &teacher);
  ABUSE(posigram_denis_teacher_draw_simple, teacher, symbols, 256, &count);
  ABUSE(posigram_denis_teacher_draw_blind, teacher, 2, symbols, 256, &count);
  ABUSE(posigram_denis_teacher_set, teacher, &set);
  ABUSE(posigram_denis_set_cells, &set, cells, 16, &count);
  ABUSE(posigram_denis_set_word, &set, cells[count - 1].prefix, symbols, 8, &count);
  ABUSE(posigram_denis_set_automaton_memory, &set, &count);
  ABUSE_OPTIONAL(4, posigram_denis_set_automaton, &set, block, count, &made, &flaw);
  ABUSE(posigram_denis_set_check_memory, &set, model, &count);
  ABUSE_OPTIONAL(4, posigram_denis_set_check, &set, model, block, count, &flaw);
  ABUSE(posigram_denis_encode, model, 2, symbols, 256, &count);
  ABUSE(posigram_denis_decode, symbols, count, 2, block, 4 * count, &made);
  const PosigramDenisPair pairs[] = {{WORD, 1, WORD, 2}, {nullptr, 0, WORD, 2}};
  ABUSE(posigram_denis_set_build, pairs, 2, block, 512, &set, &count);
  return teacher;
}

static void denis_learners(PosigramDenisTeacher *teacher) {
  static PosigramDenis *denis;
  const PosigramDenisSettings settings{sizeof settings, 2, 2, 0, 0, 0, 0.01, 1000, 2000, 0, 0};
  PosigramDenisPlan plan{sizeof plan, 0, 0, 0, 0};
  PosigramDenisProgress progress{sizeof progress, 0, 0, 0, 0, 0, 0, 0, 0};
  PosigramDenisSet set;
  PosigramDenisFlaw flaw;
  PosigramModel model;
  auto oracle = [](void *teacher, PosigramSymbol *word, size_t capacity, size_t *length) {
    EXPECT(POSIGRAM_BUSY, posigram_denis_push(denis, WORD, 2));
    auto source = static_cast<PosigramDenisTeacher *>(teacher);
    PosigramStatus status = posigram_denis_teacher_draw_simple(source, word, capacity, length);
    return status != POSIGRAM_OK && status != POSIGRAM_BUFFER_TOO_SMALL ? 1 : 0;
  };
  ABUSE(posigram_denis_plan, &settings, &plan);
  ABUSE(posigram_denis_create, block, sizeof block, &settings, &denis);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_denis_pairs(denis, &set));
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_denis_model(denis, &model, &flaw));
  ABUSE(posigram_denis_push, denis, WORD, 2);
  ABUSE(posigram_denis_push_symbol, denis, 1);
  ABUSE(posigram_denis_end_word, denis);
  ABUSE(posigram_denis_try_push_symbol, denis, 1);
  ABUSE(posigram_denis_try_end_word, denis);
  ABUSE_OPTIONAL(2, posigram_denis_run, denis, oracle, teacher);
  ABUSE(posigram_denis_progress, denis, &progress);
  ABUSE(posigram_denis_pairs, denis, &set);
  ABUSE(posigram_denis_request_model, denis);
  ABUSE(posigram_denis_step, denis, 1, &flag);
  ABUSE_OPTIONAL(2, posigram_denis_model, denis, &model, &flaw);

  // A word that ends in 0 is not in the language of the table.
  const PosigramSymbol zeroes[5] = {};
  OK(posigram_denis_push(denis, zeroes, 5));
  EXPECT(POSIGRAM_STALE_MODEL, posigram_model_states(&model, &count));
  EXPECT(POSIGRAM_REJECTS_DRAWN_WORDS, posigram_denis_model(denis, &model, &flaw));
  ABUSE(posigram_denis_rejected_word, denis, symbols, 8, &count);
  CHECK(count == 5);

  static uint8_t snapshot[4096];
  PosigramBuffer buffer{snapshot, sizeof snapshot, 0};
  PosigramWrite write = [](void *, const uint8_t *, size_t) { return 0; };
  ABUSE_OPTIONAL(2, posigram_denis_save, denis, write, &buffer);
  OK(posigram_denis_save(denis, posigram_buffer_write, &buffer));
  ABUSE(posigram_denis_restore, block, sizeof block, snapshot, buffer.written, &denis);
}

static void grammars() {
  const PosigramNonterminal NONE = POSIGRAM_NO_NONTERMINAL;
  PosigramRule rules[] = {{1, 1, NONE, NONE}, {0, 0, 1, NONE}};
  PosigramGrammar grammar, tidy;
  PosigramGrammarGenerator *generator;
  ABUSE(posigram_grammar_build, rules, 2, 0, &grammar);
  ABUSE(posigram_grammar_accepts_memory, &grammar, 2, &count);
  ABUSE(posigram_grammar_accepts, &grammar, WORD, 2, block, count);
  ABUSE(posigram_grammar_tidy_memory, &grammar, &count);
  ABUSE(posigram_grammar_tidy, &grammar, block, count, &tidy);
  ABUSE(posigram_grammar_generator_create, other, 1024, &grammar, 1, &generator);
  ABUSE(posigram_grammar_generator_next, generator, symbols, 2, &count);
  for (int byte : {0xA5, 0xFF}) {
    std::memset(&grammar, byte, sizeof grammar);
    EXPECT(POSIGRAM_MISALIGNED, posigram_grammar_tidy_memory(&grammar, &count));
  }
}

static void grammar_learners() {
  static PosigramGrammarLearner *learner;
  static bool honest = true;
  PosigramGrammarTeacher teacher{sizeof teacher, nullptr, nullptr, nullptr, nullptr, nullptr};
  PosigramGrammarOptions options{sizeof options, 0, 0, 0, 0, 0, 0, 0, 0, ~0u};
  PosigramGrammarReport report{sizeof report, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  PosigramGrammar grammar;
  uint64_t examples;
  ABUSE(posigram_grammar_learner_create, block, sizeof block, 2, &learner);
  ABUSE(posigram_grammar_learner_add_sample, learner, WORD, 2);
  ABUSE(posigram_grammar_learner_add_example, learner, WORD, 2);
  EXPECT(POSIGRAM_WRONG_ORDER, posigram_grammar_learner_disputed_word(learner, symbols, 2, &count));
  EXPECT(POSIGRAM_NULL_POINTER, posigram_grammar_learn_exact(learner, &teacher, nullptr, &grammar));

  // The language holds WORD alone.
  teacher.is_member = [](void *, const PosigramSymbol *word, size_t length) -> int {
    EXPECT(POSIGRAM_BUSY, posigram_grammar_learner_add_sample(learner, WORD, 2));
    return honest && length == 2 && std::equal(word, word + 2, WORD);
  };
  teacher.counterexample = [](auto...) { return 0; };
  teacher.draw = [](void *, const PosigramSymbol **word, size_t *length) {
    return *word = WORD, *length = 2, 1;
  };
  OK(posigram_grammar_learner_create(block, sizeof block, 2, &learner));
  OK(posigram_grammar_learner_add_example(learner, WORD, 2));
  options.max_rounds = 1;
  EXPECT(POSIGRAM_BUDGET_SPENT, posigram_grammar_learn_pac(learner, &teacher, &options, &grammar));
  ABUSE(posigram_grammar_learner_best_hypothesis, learner, &grammar, symbols, 2, &count);
  options.max_rounds = 0;
  ABUSE_OPTIONAL(2, posigram_grammar_learn_exact, learner, &teacher, &options, &grammar);
  ABUSE_OPTIONAL(2, posigram_grammar_learn_pac, learner, &teacher, &options, &grammar);
  ABUSE_OPTIONAL(2, posigram_grammar_learn_from_examples, learner, &teacher, &options, &grammar);
  ABUSE(posigram_grammar_learner_report, learner, &report);
  ABUSE_OPTIONAL(0, posigram_grammar_sample_size, &options, 4, 0.1, &examples);

  honest = false;
  OK(posigram_grammar_learner_create(block, sizeof block, 2, &learner));
  OK(posigram_grammar_learner_add_sample(learner, WORD, 2));
  EXPECT(POSIGRAM_TEACHER_CONTRADICTS,
         posigram_grammar_learn_exact(learner, &teacher, nullptr, &grammar));
  ABUSE(posigram_grammar_learner_disputed_word, learner, symbols, 2, &count);
}

// The functions that return no status.
static void plain_functions() {
  std::set<std::string> messages;
  const std::string unknown = posigram_status_message(-1);
  for (int32_t status = 0; posigram_status_message(status) != unknown; status++) {
    CHECK(messages.insert(posigram_status_message(status)).second);
  }
  CHECK(messages.size() > POSIGRAM_OVERLAP && posigram_status_message(INT32_MAX) == unknown);
  CHECK(posigram_model_build_memory(SIZE_MAX, SIZE_MAX) == SIZE_MAX);
  CHECK(posigram_symbols_memory(SIZE_MAX, SIZE_MAX) == SIZE_MAX);
  CHECK(posigram_block_needed(nullptr, 100) == 0 && posigram_block_needed(block, 8) == 0);
  PosigramBuffer nowhere{nullptr, 1, 0};
  const uint8_t byte = 0;
  CHECK(posigram_buffer_write(nullptr, &byte, 1) && posigram_buffer_write(&nowhere, &byte, 1));
}

static void nothing_was_left_out() {
  std::ifstream header("include/posigram.h");
  const std::string start = "PosigramStatus ";
  size_t declared = 0;
  for (std::string line; std::getline(header, line);) {
    if (line.rfind(start + "posigram_", 0) != 0) continue;
    std::string name = line.substr(start.size(), line.find('(') - start.size());
    check_that(abused.count(name), name.c_str(), "is not tested", __FILE__, __LINE__);
    declared++;
  }
  CHECK(declared == abused.size());
}

int main() {
  const PosigramModel model = example();
  models(&model);
  whole_models(&model);
  monitors(&model);
  stale_models(&model);
  stale_handles(&model);
  learners();
  live_monitors(&model);
  traffics(&model);
  watchers();
  denis_learners(denis_teachers(&model));
  grammars();
  grammar_learners();
  plain_functions();
  nothing_was_left_out();
}
