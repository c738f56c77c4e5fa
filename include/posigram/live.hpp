// Live traffic. Include posigram.hpp.
#ifndef POSIGRAM_LIVE_HPP
#define POSIGRAM_LIVE_HPP

#include "model.hpp"

namespace posigram {

// An alarm, or nothing if all is well.
using Alarm = std::optional<PosigramAlarm>;

namespace detail {

// What a function ending in `alarm` or `incident` gives.
template <class Found = PosigramAlarm, class Call, class... Arguments>
Result<std::optional<Found>> judge(Call call, Arguments... arguments) {
  Found found;
  const Status status = call(arguments..., &found);
  if (status == POSIGRAM_REJECTED) return std::optional(found);
  if (status != POSIGRAM_OK) return status;
  return std::optional<Found>();
}

}  // namespace detail

// Watches live traffic with a model of any mode, and with its keys, senders and timing.
class LiveMonitor {
 public:
  // For `cases` conversations at once. It keeps a copy of the model.
  static Result<LiveMonitor> create(const Model &model, size_t cases = 1) {
    size_t size = 0;
    if (Status status = posigram_live_monitor_memory(model.c(), cases, &size)) return status;
    return detail::create<LiveMonitor>(size, posigram_live_monitor_create, model.c(), cases);
  }

  explicit LiveMonitor(detail::Handle<PosigramLiveMonitor> handle) : handle_(std::move(handle)) {}

  // `key` is a raw identifier or, if the model has none, a symbol.
  Result<Alarm> push(uint32_t key, uint32_t time = 0, uint32_t case_id = 0) {
    return detail::judge(posigram_live_monitor_push, c(), key, time, case_id);
  }
  Result<Alarm> push_symbol(Symbol symbol, uint32_t time = 0, uint32_t case_id = 0) {
    return detail::judge(posigram_live_monitor_push_symbol, c(), symbol, time, case_id);
  }

  // The same with the bytes that came with the event.
  Result<Alarm> push_frame(uint32_t key, uint32_t time, const uint8_t *payload, size_t length) {
    return detail::judge(posigram_live_monitor_push_frame, c(), key, time, 0u, payload, length);
  }

  Result<Alarm> end(uint32_t case_id = 0) {
    return detail::judge(posigram_live_monitor_end, c(), case_id);
  }

  // Something that should have happened by now. Call it until there is nothing.
  Result<Alarm> tick(uint32_t now) { return detail::judge(posigram_live_monitor_tick, c(), now); }

  // From now on it gives only the alarm that opens each incident of a stream.
  Result<> gather_incidents() { return posigram_live_monitor_gather_incidents(c()); }

  // An incident that has ended. Call it after `tick` or `end`, until there is nothing.
  Result<std::optional<PosigramIncident>> closed() {
    return detail::judge<PosigramIncident>(posigram_live_monitor_closed, c());
  }

  // From now on it checks all but times. Call it before the first event.
  Result<> ignore_times() { return posigram_live_monitor_ignore_times(c()); }

  // Events were lost here: of any case, or of one.
  Result<> gap() { return posigram_live_monitor_gap(c()); }
  Result<> gap(uint32_t case_id) { return posigram_live_monitor_gap_in(c(), case_id); }

  Result<> abandon(uint32_t case_id = 0) { return posigram_live_monitor_abandon(c(), case_id); }

  PosigramLiveMonitor *c() { return handle_; }

 private:
  detail::Handle<PosigramLiveMonitor> handle_;
};

}  // namespace posigram

#endif
