// Live traffic from C++: a watcher learns a bus, and a monitor takes over its model.
#include "check.h"
#include "posigram.hpp"

using namespace posigram;

static const uint32_t IDS[] = {0x0C0, 0x18FEF100};

static Model learned_bus() {
  PosigramWatcherSettings settings{};
  settings.timing = 1, settings.one_in = 20;
  Watcher watcher = Watcher::create(settings).value();
  EXPECT(POSIGRAM_WRONG_ORDER, watcher.model().status());
  for (uint32_t frame = 0; watcher.status().phase != POSIGRAM_PHASE_WATCHING; frame++) {
    CHECK(frame < 2000 && !watcher.push(IDS[frame % 2], 5000 * frame).value());
    watcher.work().value();
    if (frame == 50) watcher = Watcher::restore(watcher.snapshot().value(), settings).value();
  }
  CHECK(watcher.status().skipped == 0);
  return watcher.model().value();
}

static void a_monitor_joins_anywhere_and_knows_the_timing() {
  LiveMonitor monitor = LiveMonitor::create(learned_bus()).value();
  CHECK(!monitor.push(IDS[1], 0).value() && !monitor.push(IDS[0], 5000).value());
  const Alarm early = monitor.push(IDS[1], 5100).value();
  CHECK(early && early->kind == POSIGRAM_ALARM_TOO_EARLY && early->key == IDS[1]);
  CHECK(early->found == 100 && early->limit == 2500);

  monitor.gap().value();
  CHECK(!monitor.push(IDS[1], 900000).value() && !monitor.tick(901000).value());
  CHECK(monitor.tick(999000).value()->kind == POSIGRAM_ALARM_OVERDUE);
  CHECK(monitor.push(0x7FF, 999000).value()->symbol == POSIGRAM_NONE);
}

static void a_gap_makes_no_edge() {
  Learner learner = Learner::create(8192).value();
  for (int trace = 0; trace < 20; trace++) {
    learner.feed({0, 1, 2}).value();
    learner.push(0).value();
    learner.gap().value();
    learner.feed({2}).value();
    learner.push(7).value();
    learner.abandon().value();
  }
  const Model model = learner.model().value();
  CHECK(model.accepts({0, 1, 2}) && !model.accepts({0, 2}) && model.edges(0).value().size() == 1);
}

int main() {
  a_monitor_joins_anywhere_and_knows_the_timing();
  a_gap_makes_no_edge();
}
