// Learning from live traffic while watching it. Include posigram.hpp.
#ifndef POSIGRAM_WATCHER_HPP
#define POSIGRAM_WATCHER_HPP

#include "live.hpp"

namespace posigram {

// Learns from live traffic while it watches it. The calls of LiveMonitor mean the same here.
class Watcher {
 public:
  // The size field of `settings` is filled in here.
  static Result<Watcher> create(PosigramWatcherSettings settings = {}) {
    size_t size = 0;
    settings = detail::sized(settings);
    if (Status status = posigram_watcher_memory(&settings, &size)) return status;
    return detail::create<Watcher>(size, posigram_watcher_create, &settings);
  }

  // Goes on learning from a snapshot.
  static Result<Watcher> restore(const Bytes &snapshot, PosigramWatcherSettings settings = {}) {
    size_t size = 0;
    settings = detail::sized(settings);
    if (Status status = posigram_watcher_memory(&settings, &size)) return status;
    return detail::create<Watcher>(size, posigram_watcher_restore, &settings, snapshot.data(),
                                   snapshot.size());
  }

  explicit Watcher(detail::Handle<PosigramWatcher> handle)
      : handle_(std::make_shared<detail::Handle<PosigramWatcher>>(std::move(handle))) {}
  Watcher(Watcher &&) = default;
  Watcher &operator=(Watcher &&) = default;

  // Gives the half for an interrupt or another thread, which takes the events. This one becomes the half
  // that learns. The memory of both lasts as long as either.
  Result<Watcher> split() {
    size_t size = 0;
    if (Status status = posigram_watcher_split_memory(c(), &size)) return status;
    detail::Handle<PosigramWatcher> half(size);
    if (Status status = posigram_watcher_split(c(), half.data(), size, &half.pointer)) return status;
    Watcher checker(std::move(half));
    other_ = checker.handle_, checker.other_ = handle_;
    return checker;
  }

  Result<Alarm> push_frame(uint32_t key, uint32_t time, const uint8_t *payload, size_t length) {
    return detail::judge(posigram_watcher_push_frame, c(), key, time, 0u, payload, length);
  }
  Result<Alarm> push(uint32_t key, uint32_t time = 0, uint32_t case_id = 0) {
    return detail::judge(posigram_watcher_push, c(), key, time, case_id);
  }
  Result<Alarm> end(uint32_t case_id = 0) {
    return detail::judge(posigram_watcher_end, c(), case_id);
  }
  Result<Alarm> tick(uint32_t now) { return detail::judge(posigram_watcher_tick, c(), now); }
  Result<std::optional<PosigramIncident>> closed() {
    PosigramIncident incident;
    const Status status = posigram_watcher_closed(c(), &incident);
    if (status != POSIGRAM_OK && status != POSIGRAM_REJECTED) return status;
    return status == POSIGRAM_OK ? std::nullopt : std::optional(incident);
  }
  Result<> gap() { return posigram_watcher_gap(c()); }
  Result<> gap(uint32_t case_id) { return posigram_watcher_gap_in(c(), case_id); }
  Result<> abandon(uint32_t case_id = 0) { return posigram_watcher_abandon(c(), case_id); }

  // Does some of the pending work, and says whether any is left.
  Result<bool> step(uint32_t budget = 1) {
    bool pending = false;
    if (Status status = posigram_watcher_step(c(), budget, &pending)) return status;
    return pending;
  }

  // Does all of it. Call it after each event, and the learner skips none.
  Result<> work() {
    for (bool pending = true; pending;) {
      if (Status status = posigram_watcher_step(c(), UINT32_MAX, &pending)) return status;
    }
    return POSIGRAM_OK;
  }

  // Ends learning. The last model is work for `step`.
  Result<> advance() { return posigram_watcher_advance(c()); }

  Result<bool> is_watching() {
    bool is_watching = false;
    if (Status status = posigram_watcher_is_watching(c(), &is_watching)) return status;
    return is_watching;
  }

  PosigramWatcherStatus status() const {
    auto status = detail::sized<PosigramWatcherStatus>();
    posigram_watcher_status(c(), &status);
    return status;
  }

  // The model that it watches with, once learning is over.
  Result<Model> model() {
    auto file = detail::gather<Bytes>(
        [&](auto... sink) { return posigram_watcher_save_model(c(), sink...); });
    if (!file.ok()) return file.status();
    return Model::load(std::move(file).value());
  }

  // All that it has learned.
  Result<Bytes> snapshot() {
    return detail::gather<Bytes>([&](auto... sink) { return posigram_watcher_save(c(), sink...); });
  }

  PosigramWatcher *c() const { return handle_ ? handle_->pointer : nullptr; }

 private:
  std::shared_ptr<detail::Handle<PosigramWatcher>> handle_, other_;
};

}  // namespace posigram

#endif
