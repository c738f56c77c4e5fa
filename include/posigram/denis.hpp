// Denis's algorithms T and A. Include posigram.hpp.
#ifndef POSIGRAM_DENIS_HPP
#define POSIGRAM_DENIS_HPP

#include "model.hpp"

namespace posigram {

// Learns a language of a bounded number of states from simple examples.
class Denis {
 public:
  // The size field of `settings` is filled in here.
  static Result<Denis> create(size_t bytes, PosigramDenisSettings settings) {
    settings = detail::sized(settings);
    return detail::create<Denis>(bytes, posigram_denis_create, &settings);
  }

  // Goes on from a snapshot.
  static Result<Denis> restore(size_t bytes, const Bytes &snapshot) {
    return detail::create<Denis>(bytes, posigram_denis_restore, snapshot.data(), snapshot.size());
  }

  explicit Denis(detail::Handle<PosigramDenis> handle) : handle_(std::move(handle)) {}

  // Takes one example.
  Result<> feed(const Trace &word) {
    return posigram_denis_push(handle_, word.data(), word.size());
  }

  // Takes all the remaining examples from `oracle()`, which returns any range of symbols.
  template <class Oracle>
  Result<> run(Oracle &&oracle) {
    for (uint64_t left = progress().remaining; left > 0; left--) {
      if (Result<> fed = feed(oracle()); !fed.ok()) return fed;
    }
    return POSIGRAM_OK;
  }

  PosigramDenisProgress progress() const {
    auto progress = detail::sized<PosigramDenisProgress>();
    posigram_denis_progress(handle_, &progress);
    return progress;
  }

  // The automaton of the pairs so far. If they are no teaching set, `flaw` says why.
  Result<Model> model(PosigramDenisFlaw *flaw = nullptr) {
    PosigramModel view;
    if (Status status = posigram_denis_model(handle_, &view, flaw)) return status;
    return Model::copy(view);
  }

  // After POSIGRAM_REJECTS_DRAWN_WORDS, a word that was rejected.
  Result<Word> rejected_word() const {
    return detail::fetch<Symbol>(
        [&](auto... buffer) { return posigram_denis_rejected_word(handle_, buffer...); });
  }

  // All that it knows.
  Result<Bytes> snapshot() {
    return detail::gather<Bytes>([&](auto... sink) { return posigram_denis_save(handle_, sink...); });
  }

  PosigramDenis *c() { return handle_; }

 private:
  detail::Handle<PosigramDenis> handle_;
};

}  // namespace posigram

#endif
