// Models and monitors. Include posigram.hpp.
#ifndef POSIGRAM_MODEL_HPP
#define POSIGRAM_MODEL_HPP

#include <string>

#include "base.hpp"

namespace posigram {

// An automaton that owns its table. It never changes, and copies share the table.
class Model {
 public:
  // Moving is copying, so that no model is ever left without a table.
  Model(const Model &) = default;
  Model &operator=(const Model &) = default;

  // Checks and keeps a saved model.
  static Result<Model> load(Bytes bytes) {
    Model model(std::move(bytes));
    const Bytes &kept = *model.bytes_;
    if (Status status = posigram_model_load(kept.data(), kept.size(), &model.view_)) return status;
    return model;
  }

  // A copy of a model of the C library.
  static Result<Model> copy(const PosigramModel &view) {
    auto bytes = save(view, {});
    return bytes.ok() ? load(std::move(bytes).value()) : bytes.status();
  }

  // The minimal model of these transitions. `accepting` has an item for each state.
  static Result<Model> build(const Bytes &accepting, std::vector<Transition> edges) {
    std::sort(edges.begin(), edges.end(), [](Transition a, Transition b) {
      return std::pair(a.source, a.symbol) < std::pair(b.source, b.symbol);
    });
    detail::Block table(posigram_model_build_memory(accepting.size(), edges.size()));
    PosigramModel built, minimal;
    Status status = posigram_model_build(accepting.data(), accepting.size(), edges.data(),
                                         edges.size(), table.data(), table.size, &built);
    if (status != POSIGRAM_OK) return status;
    return detail::grow([&](const detail::Block &block) -> Result<Model> {
      status = posigram_model_minimize(&built, block.data(), block.size, &minimal);
      return status == POSIGRAM_OK ? copy(minimal) : status;
    });
  }

  // The model as a .dfa file, with the names of symbol 0, 1 and so on, or none.
  Result<Bytes> save(const std::vector<std::string> &names = {}) const {
    return save(view_, names);
  }

  // The names that it was loaded with.
  std::vector<std::string> names() const {
    auto saved = detail::fetch<PosigramName>([&](auto... buffer) {
      return posigram_model_load_names(bytes_->data(), bytes_->size(), buffer...);
    });
    std::vector<std::string> names;
    for (PosigramName name : saved.value()) names.emplace_back(name.text, name.length);
    return names;
  }

  size_t states() const {
    size_t count = 0;
    posigram_model_states(&view_, &count);
    return count;
  }

  bool is_accepting(State state) const {
    bool accepting = false;
    posigram_model_is_accepting(&view_, state, &accepting);
    return accepting;
  }

  Result<std::vector<Edge>> edges(State state) const {
    return detail::fetch<Edge>(
        [&](auto... buffer) { return posigram_model_edges(&view_, state, buffer...); });
  }

  bool accepts(const Trace &trace) const {
    return posigram_model_accepts(&view_, trace.data(), trace.size()) == POSIGRAM_OK;
  }

  // Accepted words, by a seeded random walk.
  Result<std::vector<Word>> generate(size_t count, uint64_t seed = 0) const {
    return detail::draw<PosigramModel, PosigramGenerator>(
        &view_, count, seed, posigram_generator_create, posigram_generator_next);
  }

  // A shortest word that exactly one of the two accepts, if there is one.
  Result<std::optional<Word>> difference(const Model &other) const {
    return detail::grow([&](const detail::Block &block) -> Result<std::optional<Word>> {
      PosigramDifference d;
      Status status = posigram_model_compare(&view_, &other.view_, 1, block.data(), block.size, &d);
      if (status != POSIGRAM_OK) return status;
      return d.found ? std::optional(Word(d.word, d.word + d.length)) : std::nullopt;
    });
  }

  // For the functions of posigram.h.
  const PosigramModel *c() const { return &view_; }

 private:
  explicit Model(Bytes bytes) : bytes_(std::make_shared<const Bytes>(std::move(bytes))) {}

  static Result<Bytes> save(const PosigramModel &view, const std::vector<std::string> &names) {
    std::vector<PosigramName> views;
    for (const std::string &name : names) views.push_back({name.data(), name.size()});
    return detail::fetch<unsigned char>([&](auto... buffer) {
      return posigram_model_save(&view, views.data(), views.size(), buffer...);
    });
  }

  std::shared_ptr<const Bytes> bytes_;
  PosigramModel view_{};
};

// Follows one trace after another through a model. Once a trace has gone wrong it stays there.
class Monitor {
 public:
  explicit Monitor(const Model &model) : model_(model) { reset(); }

  // Takes the next symbol, and says whether the trace is still good.
  bool push(Symbol symbol) { return posigram_monitor_push(&monitor_, symbol) == POSIGRAM_OK; }

  // Ends the trace, and says whether it is accepted. The next push or end begins another.
  bool end() { return posigram_monitor_end(&monitor_) == POSIGRAM_OK; }

  void reset() { posigram_monitor_init(&monitor_, model_.c()); }

  // What may follow the good part of the trace.
  struct Allowed {
    Word symbols;
    bool end;
  };
  Allowed allowed() const {
    bool may_end = false;
    auto symbols = detail::fetch<Symbol>(
        [&](auto... buffer) { return posigram_monitor_allowed(&monitor_, buffer..., &may_end); });
    return {std::move(symbols).value(), may_end};
  }

 private:
  Model model_;
  PosigramMonitor monitor_{};
};

}  // namespace posigram

#endif
