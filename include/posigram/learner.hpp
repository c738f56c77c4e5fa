// The default learner. Include posigram.hpp.
#ifndef POSIGRAM_LEARNER_HPP
#define POSIGRAM_LEARNER_HPP

#include "model.hpp"

namespace posigram {

// Learns a state machine from a stream of traces, in a block that it owns.
class Learner {
 public:
  // The size field of `settings` is filled in here.
  static Result<Learner> create(size_t bytes, PosigramLearnerSettings settings = {}) {
    settings = detail::sized(settings);
    return detail::create<Learner>(bytes, posigram_learner_create, &settings);
  }

  // Goes on from a snapshot.
  static Result<Learner> restore(size_t bytes, const Bytes &snapshot) {
    return detail::create<Learner>(bytes, posigram_learner_restore, snapshot.data(),
                                   snapshot.size());
  }

  explicit Learner(detail::Handle<PosigramLearner> handle) : handle_(std::move(handle)) {}

  // Bounds the states of the models from now on. `stats().bounded` says if that merged any.
  Result<> set_max_states(size_t states) {
    return posigram_learner_set_max_states(handle_, states);
  }

  // Leaves out what dropped, repeated, swapped or stray events explain. Without their `share` of
  // all events, that is estimated. `stats().set_aside` counts them.
  Result<> set_noise(float share = 0) { return posigram_learner_set_noise(handle_, share); }

  // Whether models have contexts, which only scores heed. By default they have, except on bare metal.
  Result<> set_contexts(bool wanted) { return posigram_learner_set_contexts(handle_, wanted); }

  // Takes a good trace, or the rest of one.
  Result<> feed(const Trace &trace) {
    return posigram_learner_feed(handle_, trace.data(), trace.size());
  }

  // Takes a good trace that occurred `count` times.
  Result<> feed_counted(const Trace &trace, uint32_t count) {
    return posigram_learner_feed_counted(handle_, trace.data(), trace.size(), count);
  }

  // Takes a trace that the model must reject.
  Result<> feed_bad(const Trace &trace) {
    return posigram_learner_feed_bad(handle_, trace.data(), trace.size());
  }

  // Says that `symbol` is a response to `request`. No state will have two responses to a request.
  Result<> set_request(Symbol symbol, Symbol request) {
    return posigram_learner_set_request(handle_, symbol, request);
  }

  // Takes a good trace a symbol at a time.
  Result<> push(Symbol symbol) { return posigram_learner_push(handle_, symbol); }
  Result<> end() { return posigram_learner_end(handle_); }

  // Says that events were lost here, so that no edge is learned across them.
  Result<> gap() { return posigram_learner_gap(handle_); }

  // Takes back the trace that has not ended.
  Result<> abandon() { return posigram_learner_abandon(handle_); }

  // The model of all that has been fed. Learning can go on afterwards.
  Result<Model> model(PosigramModelDetails details = {}) {
    PosigramModel view;
    if (Status status = posigram_learner_model(handle_, &view)) return status;
    return Model::copy(view, details);
  }

  // The same, with the names of its symbols.
  Result<Model> model(const Symbols &symbols) {
    if (!symbols.c()) return POSIGRAM_NULL_POINTER;
    PosigramModelDetails details{};
    details.symbols = symbols.c();
    return model(details);
  }

  // How far to trust that model.
  Result<PosigramLearnerTrust> trust() {
    auto trust = detail::sized<PosigramLearnerTrust>();
    if (Status status = posigram_learner_trust(handle_, &trust)) return status;
    return trust;
  }

  PosigramLearnerStats stats() const {
    auto stats = detail::sized<PosigramLearnerStats>();
    posigram_learner_stats(handle_, &stats);
    return stats;
  }

  // All that it knows.
  Result<Bytes> snapshot() {
    return detail::gather<Bytes>(
        [&](auto... sink) { return posigram_learner_save(handle_, sink...); });
  }

  PosigramLearner *c() { return handle_; }

 private:
  detail::Handle<PosigramLearner> handle_;
};

}  // namespace posigram

#endif
