// Context-free grammars and their learner. Include posigram.hpp.
#ifndef POSIGRAM_GRAMMAR_HPP
#define POSIGRAM_GRAMMAR_HPP

#include <functional>

#include "base.hpp"

namespace posigram {

// A context-free grammar. To save it, keep its fields.
struct Grammar {
  // Sorted by their fields, and distinct, as a learner gives them.
  std::vector<Rule> rules;
  bool empty_word = false;

  static Grammar copy(const PosigramGrammar &view) {
    return {{view.rules, view.rules + view.count}, view.empty_word != 0};
  }

  Result<bool> accepts(const Trace &word) const {
    return detail::grow([&, view = c()](const detail::Block &block) -> Result<bool> {
      Status status =
          posigram_grammar_accepts(&view, word.data(), word.size(), block.data(), block.size);
      if (status != POSIGRAM_OK && status != POSIGRAM_REJECTED) return status;
      return status == POSIGRAM_OK;
    });
  }

  Result<std::vector<Word>> generate(size_t count, uint64_t seed = 0) const {
    PosigramGrammar view = c();
    return detail::draw<PosigramGrammar, PosigramGrammarGenerator>(
        &view, count, seed, posigram_grammar_generator_create, posigram_grammar_generator_next);
  }

  PosigramGrammar c() const { return {rules.data(), rules.size(), empty_word}; }
};

// Whom the grammar learner asks. Only `is_member` is required. A function stops the learning by
// returning POSIGRAM_TEACHER_FAILED, or by throwing: the exception then reaches the caller.
struct Teacher {
  std::function<Result<bool>(const Word &)> is_member;
  // A word on which the grammar is wrong, if there is one.
  std::function<Result<std::optional<Word>>(const Grammar &)> counterexample = {};
  // A random member of the language.
  std::function<Result<Word>()> draw = {};
  // A partition of the rules.
  std::function<Result<bool>(Rule, Rule)> same_block = {};
};

// Tajima and Kotani's learner of context-free grammars.
class GrammarLearner {
 public:
  // A learner of a language over the symbols below `symbols`.
  static Result<GrammarLearner> create(size_t bytes, size_t symbols) {
    return detail::create<GrammarLearner>(bytes, posigram_grammar_learner_create, symbols);
  }

  explicit GrammarLearner(detail::Handle<PosigramGrammarLearner> handle)
      : handle_(std::move(handle)) {}

  // Adds a random member of the language, which the grammar must accept.
  Result<> add_example(const Trace &word) {
    return posigram_grammar_learner_add_example(handle_, word.data(), word.size());
  }

  // Learns exactly if the teacher has counterexamples, else by a test on its draws if it has
  // those, else from the examples. The size field of `options` is filled in here.
  Result<Grammar> learn(const Teacher &teacher, PosigramGrammarOptions options = {}) {
    Lesson lesson{teacher, {}, {}};
    auto callbacks = detail::sized<PosigramGrammarTeacher>();
    callbacks.context = &lesson;
    callbacks.is_member = teacher.is_member ? is_member : nullptr;
    callbacks.counterexample = teacher.counterexample ? counterexample : nullptr;
    callbacks.draw = teacher.draw ? draw : nullptr;
    callbacks.same_block = teacher.same_block ? same_block : nullptr;
    auto method = teacher.counterexample ? posigram_grammar_learn_exact
                  : teacher.draw         ? posigram_grammar_learn_pac
                                         : posigram_grammar_learn_from_examples;
    options = detail::sized(options);
    PosigramGrammar view;
    Status status = method(handle_, &callbacks, &options, &view);
    lesson.guard.rethrow();
    if (status != POSIGRAM_OK) return status;
    return Grammar::copy(view);
  }

  // After an error such as POSIGRAM_BUDGET_SPENT, the best hypothesis so far and a word on which
  // it is wrong.
  Result<std::pair<Grammar, Word>> best_hypothesis() const {
    PosigramGrammar view;
    auto word = detail::fetch<Symbol>([&](auto... buffer) {
      return posigram_grammar_learner_best_hypothesis(handle_, &view, buffer...);
    });
    if (!word.ok()) return word.status();
    return std::pair(Grammar::copy(view), word.value());
  }

  PosigramGrammarLearner *c() { return handle_; }

 private:
  // The context of the callbacks.
  struct Lesson {
    const Teacher &teacher;
    detail::Guard guard;
    Word given;

    static int answer(Result<bool> yes) { return yes.ok() ? yes.value() : -1; }

    int give(std::optional<Word> found, const Symbol **word, size_t *length) {
      given = found.value_or(Word{});
      *word = given.data();
      *length = given.size();
      return found.has_value();
    }
  };

  template <class Body>
  static int ask(void *context, Body body) {
    Lesson &lesson = *static_cast<Lesson *>(context);
    return lesson.guard.run([&] { return body(lesson); });
  }

  static int is_member(void *context, const Symbol *word, size_t length) {
    return ask(context,
               [&](Lesson &l) { return l.answer(l.teacher.is_member(Word(word, word + length))); });
  }

  static int same_block(void *context, const Rule *a, const Rule *b) {
    return ask(context, [&](Lesson &l) { return l.answer(l.teacher.same_block(*a, *b)); });
  }

  static int counterexample(void *context, const PosigramGrammar *hypothesis, const Symbol **word,
                            size_t *length) {
    return ask(context, [&](Lesson &l) {
      auto found = l.teacher.counterexample(Grammar::copy(*hypothesis));
      return found.ok() ? l.give(found.value(), word, length) : -1;
    });
  }

  static int draw(void *context, const Symbol **word, size_t *length) {
    return ask(context, [&](Lesson &l) {
      auto drawn = l.teacher.draw();
      return drawn.ok() ? l.give(drawn.value(), word, length) : -1;
    });
  }

  detail::Handle<PosigramGrammarLearner> handle_;
};

}  // namespace posigram

#endif
