// A watcher in two halves: each takes its own calls, one at a time.
#include <thread>

#include "check.h"
#include "posigram.hpp"

using namespace posigram;

static Watcher bus_watcher() {
  PosigramWatcherSettings settings{};
  settings.sender_mask = ~0u, settings.timing = 1, settings.payload = 8, settings.one_in = 50;
  return Watcher::create(settings).value();
}

static Result<Alarm> push(Watcher &watcher, uint32_t frame, uint32_t count) {
  const uint8_t payload[] = {7, static_cast<uint8_t>(count % 4)};
  return watcher.push_frame(0x1DB, 10000 * frame, payload, sizeof payload);
}

static void one_thread_checks_while_another_learns() {
  Watcher trainer = bus_watcher(), checker = trainer.split().value();
  std::thread task([&] {
    while (trainer.status().phase != POSIGRAM_PHASE_WATCHING) {
      trainer.step().value();
      std::this_thread::yield();
    }
  });
  uint32_t frame = 0;
  for (; !checker.is_watching().value(); frame++) {
    push(checker, frame, frame).value();
    std::this_thread::yield();
  }
  task.join();
  CHECK(!push(checker, frame, frame).value());
  CHECK(push(checker, frame + 1, frame).value()->kind == POSIGRAM_ALARM_WRONG_COUNT);
  CHECK(trainer.status().events == frame + 2);

  EXPECT(POSIGRAM_WRONG_ORDER, push(trainer, 0, 0).status());
  EXPECT(POSIGRAM_WRONG_ORDER, trainer.tick(0).status());
  EXPECT(POSIGRAM_WRONG_ORDER, checker.step().status());
  EXPECT(POSIGRAM_WRONG_ORDER, trainer.split().status());
}

// A callback stands for an interrupt that comes in the middle of a call.
static void a_call_on_a_handle_that_is_in_use_gives_a_status() {
  static Watcher *interrupted;
  static Status status;
  const auto interrupt = [](void *, const uint8_t *, size_t) {
    status = push(*interrupted, 0, 0).status();
    return 0;
  };
  Watcher whole = bus_watcher();
  interrupted = &whole;
  OK(posigram_watcher_save(whole.c(), interrupt, nullptr));
  CHECK(status == POSIGRAM_BUSY && whole.status().events == 0);

  PosigramWatcher *half;
  EXPECT(POSIGRAM_OVERLAP, posigram_watcher_split(whole.c(), whole.c(), 1 << 20, &half));
  Watcher checker = whole.split().value();
  interrupted = &checker;
  OK(posigram_watcher_save(whole.c(), interrupt, nullptr));
  CHECK(status == POSIGRAM_OK && whole.status().events > 0);
}

int main() {
  one_thread_checks_while_another_learns();
  a_call_on_a_handle_that_is_in_use_gives_a_status();
}
