// The C++ header: each type, and how errors and exceptions travel.
#include <array>
#include <cstring>
#include <list>

#include "check.h"
#include "posigram.hpp"

using namespace posigram;

enum class Call { open, read, close };

static Model file_protocol() {
  return Model::build({0, 0, 1}, {{1, 2, 2}, {0, 0, 1}, {1, 1, 1}}).value();
}

static bool same(const Model &first, const Model &second) {
  return !first.difference(second).value();
}

static bool is_balanced(const Word &word) {
  int depth = 0;
  for (Symbol symbol : word) {
    if ((depth += symbol == 0 ? 1 : -1) < 0) return false;
  }
  return depth == 0 && !word.empty();
}

static void any_range_is_a_trace() {
  const Model model = file_protocol();
  const uint8_t array[] = {0, 2};
  CHECK(model.accepts({0, 1, 2}) && model.accepts(array) && model.accepts(Word{0, 2}));
  CHECK(model.accepts(std::list<long>{0, 2}) && model.accepts(std::string("\0\2", 2)));
  CHECK(model.accepts(std::array{Call::open, Call::close}));
  CHECK(model.accepts({Call::open, Call::read, Call::close}));
  CHECK(!model.accepts({}) && !model.accepts({65536, 2}) && !model.accepts({0, -65534}));
  CHECK(Model::build({0, 1}, {{0, 0xE9, 1}}).value().accepts("\xE9"));
}

static void models_are_read_saved_and_compared() {
  const Model model = file_protocol();
  CHECK(model.states() == 3 && model.is_accepting(2) && model.edges(1).value().size() == 2);
  EXPECT(POSIGRAM_STATE_OUT_OF_RANGE, model.edges(3).status());

  const std::vector<std::string> names{"open", "read", "close"};
  Bytes bytes = model.save(names).value();
  CHECK(Model::load(bytes).value().names() == names && same(Model::load(bytes).value(), model));
  bytes.back() ^= 1;
  EXPECT(POSIGRAM_BAD_CHECKSUM, Model::load(bytes).status());

  const Model no_reads = Model::build({0, 0, 1}, {{0, 0, 1}, {1, 2, 2}}).value();
  CHECK(model.difference(no_reads).value() == Word({0, 1, 2}));
}

static Model learned(std::initializer_list<std::string_view> names) {
  Symbols symbols = Symbols::create().value();
  Learner learner = Learner::create(8192).value();
  for (int i = 0; i < 50; i++) learner.feed(symbols.word(names).value()).value();
  CHECK(symbols.find("never") == POSIGRAM_UNKNOWN_SYMBOL);
  return learner.model(symbols).value();
}

static void a_model_keeps_its_names_and_counts() {
  const Model model = Model::load(learned({"open", "close"}).save().value()).value();
  CHECK(model.names() == std::vector<std::string>({"open", "close"}) && model.count(0, 0) == 50);
  CHECK(model.info().mode == POSIGRAM_MODE_SESSIONS && model.info().rejection_chance >= 0);
  CHECK(model.accepts(model.word({"open", "close"})) && !model.accepts(model.word({"open", "x"})));
  bool first = false;
  CHECK(model.difference(learned({"close", "open"}), &first).value() == Word({0, 1}) && first);
  CHECK(model.to_json().value().find("[0, \"open\", 1, 50]") != std::string::npos);
  CHECK(model.prune(50).value().states() == 3 && model.prune(51).value().states() == 1);
  CHECK(model.generate_by_counts(1).value()[0] == Word({0, 1}));
  EXPECT(POSIGRAM_NO_COUNTS, file_protocol().generate_by_counts(1).status());

  const Scorer scorer = Scorer::create(model).value();
  CHECK(scorer.score({0, 1}).value().log_probability > -0.1);
  CHECK(!scorer.score({1}).value().accepted && scorer.surprises({1}).value().at(0) > 4);
  CHECK(scorer.predict({0}).value().at(0).symbol == 1);
}

static void a_mealy_machine_answers() {
  const Model model = learned({"open/ok", "close/bye"}).with_separator().value();
  State state = 0;
  EXPECT(POSIGRAM_REJECTED, model.response(state, "close").status());
  CHECK(model.response(state, "open").value() == "ok");
  CHECK(model.response(state, "close").value() == "bye");
}

static void a_monitor_keeps_its_model() {
  Monitor monitor(file_protocol());
  CHECK(monitor.push(0) && !monitor.push(0));
  CHECK(monitor.allowed().symbols == Word({1, 2}) && !monitor.allowed().end && !monitor.end());
  CHECK(monitor.push(0) && monitor.push(2) && monitor.end());
}

static void the_default_learner_learns_moves_and_resumes() {
  EXPECT(POSIGRAM_BLOCK_TOO_SMALL, Learner::create(100).status());
  Learner first = Learner::create(8192).value();
  for (const Word &trace : file_protocol().generate(200).value()) first.feed(trace).value();
  EXPECT(POSIGRAM_SYMBOL_OUT_OF_RANGE, first.feed({70000}).status());
  CHECK(first.feed_bad({2}).ok() && first.push(0).ok() && first.push(2).ok() && first.end().ok());

  Learner moved = std::move(first);
  EXPECT(POSIGRAM_NULL_POINTER, first.feed({0}).status());
  Learner resumed = Learner::restore(8192, moved.snapshot().value()).value();
  CHECK(resumed.stats().traces == 201 && same(resumed.model().value(), file_protocol()));
  CHECK(resumed.trust().value().rejection_chance < 0.1);
}

static void the_default_learner_takes_counts_and_a_bound() {
  Learner learner = Learner::create(8192).value();
  learner.feed_counted({0, 1, 2, 3}, 500).value();
  CHECK(learner.model().value().states() == 5 && learner.stats().traces == 500);
  CHECK(!learner.stats().bounded && !learner.stats().lost);
  EXPECT(POSIGRAM_INVALID_SETTING, learner.set_max_states(0).status());
  learner.set_max_states(3).value();
  CHECK(learner.model().value().states() <= 3 && learner.stats().bounded);
}

static void the_default_learner_sets_noise_aside() {
  Learner learner = Learner::create(8192).value();
  EXPECT(POSIGRAM_INVALID_SETTING, learner.set_noise(0.9f).status());
  learner.set_noise().value();
  for (const Word &trace : file_protocol().generate(500).value()) learner.feed(trace).value();
  learner.feed({0, 0, 1, 2}).value();
  CHECK(same(learner.model().value(), file_protocol()) && learner.stats().set_aside == 1);
}

static void a_request_has_one_response() {
  Learner learner = Learner::create(8192).value();
  for (Symbol symbol : {0, 1}) learner.set_request(symbol, 0).value();
  learner.feed({0, 1, 0, 1, 0}).value();
  CHECK(!learner.model().value().accepts({1}) && learner.stats().mealy_symbols == 2);
  learner.feed({0, 0}).value();
  EXPECT(POSIGRAM_CONFLICTING_RESPONSES, learner.model().status());
}

static void denis_learns_from_a_lambda() {
  PosigramDenisSettings settings{};
  settings.max_states = 3, settings.alphabet = 3, settings.search = 1, settings.examples = 2000;
  Denis denis = Denis::create(8192, settings).value();
  EXPECT(POSIGRAM_WRONG_ORDER, denis.model().status());
  const std::vector<Word> words = file_protocol().generate(2000).value();
  denis.run([next = words.begin()]() mutable { return *next++; }).value();
  Denis resumed = Denis::restore(8192, denis.snapshot().value()).value();
  CHECK(same(resumed.model().value(), file_protocol()));
  resumed.feed({2, 2}).value();
  CHECK(!resumed.model().ok());
}

static GrammarLearner bracket_learner() {
  GrammarLearner learner = GrammarLearner::create(1 << 16, 2).value();
  learner.add_example({0, 0, 1, 1, 0, 1}).value();
  return learner;
}

static void a_spent_budget_leaves_the_best_hypothesis() {
  GrammarLearner learner = bracket_learner();
  PosigramGrammarOptions options{};
  options.max_rounds = 2;
  EXPECT(POSIGRAM_WRONG_ORDER, learner.best_hypothesis().status());
  EXPECT(POSIGRAM_BUDGET_SPENT, learner.learn({is_balanced}, options).status());
  const auto [best, mistake] = learner.best_hypothesis().value();
  CHECK(best.accepts(mistake).value() != is_balanced(mistake));
}

static void lambdas_teach_a_grammar() {
  const Word nested{0, 0, 0, 1, 0, 1, 1, 1, 0, 1};
  int asked = 0;
  Teacher sampling{is_balanced}, exact{is_balanced};
  sampling.draw = [&] { return asked++, nested; };
  exact.counterexample = [&](const Grammar &grammar) -> std::optional<Word> {
    for (const Word &word : grammar.generate(200).value()) {
      if (!is_balanced(word)) return word;
    }
    return grammar.accepts(nested).value() ? std::nullopt : std::optional(nested);
  };
  exact.same_block = [](Rule a, Rule b) { return !std::memcmp(&a, &b, sizeof a); };
  for (const Teacher &teacher : {Teacher{is_balanced}, sampling, exact}) {
    const Grammar grammar = bracket_learner().learn(teacher).value();
    CHECK(grammar.accepts(nested).value() && !grammar.accepts({0, 1, 1}).value());
  }
  CHECK(asked > 0);
}

static void a_teacher_can_fail() {
  GrammarLearner learner = bracket_learner();
  auto give_up = [](const Word &) { return POSIGRAM_TEACHER_FAILED; };
  EXPECT(POSIGRAM_TEACHER_FAILED, learner.learn({give_up}).status());
  EXPECT(POSIGRAM_NULL_POINTER, learner.learn({}).status());
#ifdef POSIGRAM_EXCEPTIONS
  int caught = 0;
  try {
    learner.learn({[](const Word &) -> bool { throw 40; }}).value();
  } catch (int thrown) {
    caught += thrown;
  }
  try {
    learner.learn({give_up}).value();
  } catch (const Error &error) {
    caught += error.status == POSIGRAM_TEACHER_FAILED;
  }
  CHECK(caught == 41);
#endif
  CHECK(learner.learn({is_balanced}).ok());
}

int main() {
  any_range_is_a_trace();
  models_are_read_saved_and_compared();
  a_model_keeps_its_names_and_counts();
  a_mealy_machine_answers();
  a_monitor_keeps_its_model();
  the_default_learner_learns_moves_and_resumes();
  the_default_learner_takes_counts_and_a_bound();
  a_request_has_one_response();
  the_default_learner_sets_noise_aside();
  denis_learns_from_a_lambda();
  lambdas_teach_a_grammar();
  a_spent_budget_leaves_the_best_hypothesis();
  a_teacher_can_fail();
}
