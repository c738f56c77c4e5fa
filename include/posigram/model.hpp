// Models and monitors. Include posigram.hpp.
#ifndef POSIGRAM_MODEL_HPP
#define POSIGRAM_MODEL_HPP

#include <string>

#include "symbols.hpp"

namespace posigram {

// An automaton with its names, counts, trust and mode. It never changes, and copies share its bytes.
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
    auto info = detail::sized<PosigramModelInfo>();
    if (Status status = posigram_model_info(&model.view_, &info)) return status;
    return model;
  }

  // A copy of a model of the C library. The size field of `details` is filled in here.
  static Result<Model> copy(const PosigramModel &view, PosigramModelDetails details = {}) {
    details = detail::sized(details);
    auto bytes = detail::gather<Bytes>(
        [&](auto... sink) { return posigram_model_write_dfa(&view, &details, sink...); });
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

  // The same model with these names for symbol 0, 1 and so on.
  Result<Model> with_names(const std::vector<std::string> &names) const {
    std::vector<PosigramName> views;
    for (const std::string &name : names) views.push_back({name.data(), name.size()});
    PosigramModelDetails details{};
    details.names = views.data(), details.name_count = views.size();
    return copy(view_, details);
  }

  // The same model as a Mealy machine, with `separator` between request and response in each name.
  Result<Model> with_separator(const std::string &separator = "/") const {
    PosigramModelDetails details{};
    details.separator = separator.c_str();
    return copy(view_, details);
  }

  // The minimal model without what was taken fewer than `min_count` times.
  Result<Model> prune(uint32_t min_count) const {
    return detail::grow([&](const detail::Block &block) -> Result<Model> {
      PosigramModel pruned;
      Status status = posigram_model_prune(&view_, min_count, block.data(), block.size, &pruned);
      return status == POSIGRAM_OK ? copy(pruned) : status;
    });
  }

  // The minimal model that accepts what either does, with their counts and their wider limits.
  Result<Model> merge(const Model &other) const {
    return detail::grow([&](const detail::Block &block) -> Result<Model> {
      PosigramModel both;
      Status status = posigram_model_merge(&view_, &other.view_, block.data(), block.size, &both);
      return status == POSIGRAM_OK ? copy(both) : status;
    });
  }

  // The model as a .dfa file, with these names or else its own.
  Result<Bytes> save(const std::vector<std::string> &names = {}) const {
    auto named = with_names(names);
    return named.ok() ? Result<Bytes>(*named.value().bytes_) : named.status();
  }

  // The model as text. docs/output.md describes each format.
  Result<std::string> to_json() const { return text(posigram_model_write_json); }
  Result<std::string> to_dot() const { return text(posigram_model_write_dot); }
  Result<std::string> to_att() const { return text(posigram_model_write_att); }
  Result<std::string> to_att_symbols() const { return text(posigram_model_write_att_symbols); }
  Result<std::string> to_header(const std::string &stem = "model") const {
    return text(posigram_model_write_header, stem.c_str());
  }
  Result<std::string> to_mermaid(uint32_t min_count = 0) const {
    return text(posigram_model_write_mermaid, min_count);
  }
  Result<std::string> to_picture(uint32_t min_count = 0) const {
    return text(posigram_model_write_picture, min_count);
  }

  // Its mode, its trust and its size.
  PosigramModelInfo info() const {
    auto info = detail::sized<PosigramModelInfo>();
    posigram_model_info(&view_, &info);
    return info;
  }

  // The key, the sender, the period and the rules for the payloads of a symbol.
  Result<PosigramSymbolInfo> info(Symbol symbol) const {
    auto info = detail::sized<PosigramSymbolInfo>();
    if (Status status = posigram_model_symbol_info(&view_, symbol, &info)) return status;
    return info;
  }

  // The names of symbol 0, 1 and so on, if it has any.
  std::vector<std::string> names() const {
    auto saved = detail::fetch<PosigramName>([&](auto... buffer) {
      return posigram_model_load_names(bytes_->data(), bytes_->size(), buffer...);
    });
    std::vector<std::string> names;
    for (PosigramName name : saved.value()) names.emplace_back(name.text, name.length);
    return names;
  }

  // The symbol of a name, or POSIGRAM_UNKNOWN_SYMBOL.
  Symbol symbol(std::string_view name) const {
    Symbol symbol = POSIGRAM_UNKNOWN_SYMBOL;
    posigram_model_symbol(&view_, name.data(), name.size(), &symbol);
    return symbol;
  }

  // The same for each of a range of names.
  template <class Names = std::initializer_list<std::string_view>>
  Word word(const Names &names) const {
    Word word;
    for (std::string_view name : names) word.push_back(symbol(name));
    return word;
  }

  // How often the traces read `symbol` in `state` or, for POSIGRAM_END_OF_TRACE, ended there.
  uint32_t count(State state, Symbol symbol) const {
    uint32_t count = 0;
    posigram_model_count(&view_, state, symbol, &count);
    return count;
  }

  // What a Mealy machine answers to `request` in `state`, which then moves on. POSIGRAM_REJECTED
  // if that request was never seen there.
  Result<std::string> response(State &state, std::string_view request) const {
    PosigramResponse found;
    Status status = posigram_model_response(&view_, state, request.data(), request.size(), &found);
    if (status != POSIGRAM_OK) return status;
    state = found.target;
    return std::string(found.text.text, found.text.length);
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

  // The same, where each edge is taken as often as the traces took it.
  Result<std::vector<Word>> generate_by_counts(size_t count, uint64_t seed = 0) const {
    return detail::draw<PosigramModel, PosigramGenerator>(
        &view_, count, seed, posigram_generator_create_by_counts, posigram_generator_next);
  }

  // A shortest word that exactly one of the two accepts, if there is one. Symbols are matched by
  // name if both have names. The word is in the symbols of the one that accepts it, and
  // `this_accepts` is told which that is.
  Result<std::optional<Word>> difference(const Model &other, bool *this_accepts = nullptr) const {
    return detail::grow([&](const detail::Block &block) -> Result<std::optional<Word>> {
      PosigramDifference d;
      Status status = posigram_model_compare(&view_, &other.view_, 1, block.data(), block.size, &d);
      if (status != POSIGRAM_OK) return status;
      if (this_accepts) *this_accepts = d.first_accepts;
      return d.found ? std::optional(Word(d.word, d.word + d.length)) : std::nullopt;
    });
  }

  // A PosigramChange that owns its word.
  struct Change {
    PosigramChangeKind kind;
    bool is_added;
    Word word;
    uint64_t before, after;
  };

  // The senders, symbols, edges and limits in which `newer` differs.
  Result<std::vector<Change>> changes(const Model &newer) const {
    return detail::grow([&](const detail::Block &block) -> Result<std::vector<Change>> {
      struct Found {
        std::vector<Change> all;
        detail::Guard guard;
      } found;
      const auto tell = [](void *context, const PosigramChange *it) {
        Found &own = *static_cast<Found *>(context);
        return own.guard.run([&] {
          const Word word(it->word, it->word + it->length);
          own.all.push_back({it->kind, it->is_added, word, it->values[0], it->values[1]});
          return 0;
        });
      };
      Status status = posigram_model_changes(c(), newer.c(), block.data(), block.size, tell, &found);
      found.guard.rethrow();
      if (status != POSIGRAM_OK) return status;
      return std::move(found.all);
    });
  }

  // For the functions of posigram.h.
  const PosigramModel *c() const { return &view_; }

 private:
  explicit Model(Bytes bytes) : bytes_(std::make_shared<const Bytes>(std::move(bytes))) {}

  template <class Write>
  Result<std::string> text(Write write) const {
    return detail::gather<std::string>(
        [&](auto... sink) { return write(&view_, nullptr, sink...); });
  }

  // The same for a writer that takes an option and a block.
  template <class Write, class Option>
  Result<std::string> text(Write write, Option option) const {
    return detail::grow([&](const detail::Block &block) {
      return detail::gather<std::string>([&](auto... sink) {
        return write(&view_, nullptr, option, block.data(), block.size, sink...);
      });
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
