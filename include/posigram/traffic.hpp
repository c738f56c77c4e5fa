// Learning from events with cases, senders, times and payloads. Include posigram.hpp.
#ifndef POSIGRAM_TRAFFIC_HPP
#define POSIGRAM_TRAFFIC_HPP

#include "model.hpp"

namespace posigram {

// Learns a whole model, as the command does, in a block that it owns.
class Traffic {
 public:
  // The settings for a bus of up to `keys` identifiers, with payloads of up to `bytes` bytes.
  static PosigramTrafficSettings bus(uint32_t keys, uint32_t bytes = 8) {
    PosigramTrafficSettings settings{};
    settings.mode = POSIGRAM_MODE_STREAM, settings.senders = POSIGRAM_SENDERS_EACH;
    settings.timing = 1, settings.payload = bytes, settings.symbols = keys;
    return settings;
  }

  // The size field of `settings` is filled in here.
  static Result<Traffic> create(PosigramTrafficSettings settings = {}) {
    return make(detail::sized(settings), posigram_traffic_create);
  }

  // Goes on from a snapshot, which says what is learned. `room` says how much room there is.
  static Result<Traffic> restore(const Bytes &snapshot, PosigramTrafficSettings room = {}) {
    room = detail::sized(room);
    Status status = posigram_traffic_saved_settings(snapshot.data(), snapshot.size(), &room);
    if (status != POSIGRAM_OK) return status;
    return make(room, posigram_traffic_restore, snapshot.data(), snapshot.size());
  }

  // Goes on from a model. Each `model()` then accepts what that does, and all that is fed.
  static Result<Traffic> after(const Model &model, PosigramTrafficSettings room = {}) {
    room = detail::sized(room);
    if (Status status = posigram_traffic_settings_of(model.c(), &room)) return status;
    auto traffic = create(room);
    if (!traffic.ok()) return traffic;
    if (Status status = posigram_traffic_teach(traffic.value().c(), model.c())) return status;
    traffic.value().taught_ = model;
    return traffic;
  }

  explicit Traffic(detail::Handle<PosigramTraffic> handle) : handle_(std::move(handle)) {}

  // These mean what they do for a Learner.
  Result<> set_max_states(size_t states) { return posigram_traffic_set_max_states(c(), states); }
  Result<> set_noise(float share = 0) { return posigram_traffic_set_noise(c(), share); }
  Result<> set_contexts(bool wanted) { return posigram_traffic_set_contexts(c(), wanted); }

  // The name of each symbol is a request, `separator` and its response.
  Result<> set_mealy(const std::string &separator = "/") {
    return posigram_traffic_set_mealy(c(), separator.c_str());
  }

  // The symbol of a name or of a raw identifier, which gets the next number if it is new.
  Result<Symbol> symbol(std::string_view name, std::optional<uint32_t> key = {}) {
    return detail::ask<Symbol>(posigram_traffic_symbol, c(), name.data(), name.size(),
                               key ? &*key : nullptr);
  }
  Result<Symbol> symbol_of_key(uint32_t key) {
    return detail::ask<Symbol>(posigram_traffic_symbol_of_key, c(), key);
  }

  // Takes an event of good traffic.
  Result<> push(Symbol symbol, uint32_t time = 0, uint32_t case_id = 0,
                const uint8_t *payload = nullptr, size_t length = 0) {
    return posigram_traffic_push(c(), symbol, time, case_id, payload, length);
  }

  // Takes a whole trace that has no times: a good one that occurred `count` times, or a bad one.
  Result<> feed(const Trace &trace, uint32_t count = 1) {
    return posigram_traffic_feed(c(), trace.data(), trace.size(), count);
  }
  Result<> feed_bad(const Trace &trace) {
    return posigram_traffic_feed_bad(c(), trace.data(), trace.size());
  }

  // Ends or drops a case: a trace, or a recording of a stream.
  Result<> end(uint32_t case_id = 0) { return posigram_traffic_end(c(), case_id); }
  Result<> abandon(uint32_t case_id = 0) { return posigram_traffic_abandon(c(), case_id); }

  // Events were lost here: of any case, or of one.
  Result<> gap() { return posigram_traffic_gap(c()); }
  Result<> gap(uint32_t case_id) { return posigram_traffic_gap_in(c(), case_id); }

  // The model of all that it has been given. Learning can go on afterwards.
  Result<Model> model() {
    size_t size = 0;
    if (Status status = posigram_traffic_model_memory(c(), &size)) return status;
    const detail::Block block(size);
    const PosigramModel *taught = taught_ ? taught_->c() : nullptr;
    PosigramModel view;
    Status status = posigram_traffic_model(c(), taught, block.data(), size, &view);
    if (status != POSIGRAM_OK) return status;
    auto own = Model::copy(view);
    return own.ok() && taught ? taught_->merge(own.value()) : own;
  }

  PosigramTrafficStats stats() const {
    auto stats = detail::sized<PosigramTrafficStats>();
    posigram_traffic_stats(handle_, &stats, nullptr);
    return stats;
  }

  // All that it knows.
  Result<Bytes> snapshot() {
    return detail::gather<Bytes>([&](auto... sink) { return posigram_traffic_save(c(), sink...); });
  }

  PosigramTraffic *c() { return handle_; }

 private:
  template <class Make, class... Arguments>
  static Result<Traffic> make(PosigramTrafficSettings settings, Make call, Arguments... arguments) {
    size_t size = 0;
    if (Status status = posigram_traffic_memory(&settings, &size)) return status;
    return detail::create<Traffic>(size, call, &settings, arguments...);
  }

  detail::Handle<PosigramTraffic> handle_;
  std::optional<Model> taught_;
};

}  // namespace posigram

#endif
