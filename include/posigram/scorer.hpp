// Scores. Include posigram.hpp.
#ifndef POSIGRAM_SCORER_HPP
#define POSIGRAM_SCORER_HPP

#include "model.hpp"

namespace posigram {

// Gives probabilities to traces, by a model's counts.
class Scorer {
 public:
  static Result<Scorer> create(const Model &model) {
    size_t size = 0;
    if (Status status = posigram_scorer_memory(model.c(), &size)) return status;
    detail::Handle<PosigramScorer> handle(size);
    Status status = posigram_scorer_create(handle.data(), size, model.c(), &handle.pointer);
    if (status != POSIGRAM_OK) return status;
    return Scorer(model, std::move(handle));
  }

  // The logarithm of a trace's probability, and whether it is accepted.
  Result<PosigramScore> score(const Trace &trace) const {
    PosigramScore score;
    Status status = posigram_scorer_score(handle_, trace.data(), trace.size(), &score);
    if (status != POSIGRAM_OK) return status;
    return score;
  }

  // The surprise of each symbol and then, if traces are sessions, of the end.
  Result<std::vector<float>> surprises(const Trace &trace) const {
    return detail::fetch<float>([&](auto... buffer) {
      return posigram_scorer_surprises(handle_, trace.data(), trace.size(), buffer...);
    });
  }

  // Up to `count` of what may follow `prefix`, the likeliest first.
  Result<std::vector<PosigramPrediction>> predict(const Trace &prefix, size_t count = 5) const {
    std::vector<PosigramPrediction> best(std::min<size_t>(count, UINT16_MAX));
    Status status = posigram_scorer_predict(handle_, prefix.data(), prefix.size(), best.data(),
                                            best.size(), &count);
    if (status != POSIGRAM_OK) return status;
    best.resize(count);
    return best;
  }

  const PosigramScorer *c() const { return handle_; }

 private:
  Scorer(const Model &model, detail::Handle<PosigramScorer> handle)
      : model_(model), handle_(std::move(handle)) {}

  Model model_;
  detail::Handle<PosigramScorer> handle_;
};

}  // namespace posigram

#endif
