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
  CHECK(monitor.tick(1999000).value()->kind == POSIGRAM_ALARM_OVERDUE);
  CHECK(monitor.push(0x7FF, 1999000).value()->symbol == POSIGRAM_NONE);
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

// Ten seconds of two frames in turn, the first with a counter.
static void drive(Traffic &traffic, uint32_t first_key) {
  for (uint32_t frame = 0; frame < 2000; frame++) {
    const uint8_t payload[] = {7, static_cast<uint8_t>(frame % 2 ? 0 : frame / 2 % 4)};
    const Symbol symbol = traffic.symbol_of_key(frame % 2 ? IDS[1] : first_key).value();
    traffic.push(symbol, 5000 * frame, 0, payload, 2).value();
  }
  traffic.end().value();
}

static void traffic_learns_a_bus_and_a_frozen_counter_is_one_incident() {
  Traffic traffic = Traffic::create(Traffic::bus(8)).value();
  drive(traffic, IDS[0]);
  const Model model = Traffic::restore(traffic.snapshot().value()).value().model().value();
  const PosigramSymbolInfo info = model.info(0).value();
  CHECK(info.key == IDS[0] && info.rhythm.every == 10000 && info.payload.counter.mask == 3);

  LiveMonitor monitor = LiveMonitor::create(model).value();
  monitor.gather_incidents().value();
  const uint8_t frozen[] = {7, 0};
  for (uint32_t frame = 0; frame < 20; frame++) {
    const Alarm alarm = monitor.push_frame(IDS[frame % 2], 5000 * frame, frozen, 2).value();
    CHECK(frame == 2 ? alarm->kind == POSIGRAM_ALARM_WRONG_COUNT && alarm->incident == 1 : !alarm);
  }
  CHECK(monitor.push(0x7FF, 100000).value()->key == 0x7FF && !monitor.closed().value());
  monitor.end().value();
  CHECK(monitor.closed().value()->alarms == 9);

  Traffic more = Traffic::after(model).value();
  drive(more, 0x123);
  const Model both = more.model().value();
  const auto changes = model.changes(both).value();
  CHECK(changes.size() == 1 && changes[0].is_added);
  CHECK(both.info(changes[0].word[0]).value().key == 0x123);
}

int main() {
  traffic_learns_a_bus_and_a_frozen_counter_is_one_incident();
  a_monitor_joins_anywhere_and_knows_the_timing();
  a_gap_makes_no_edge();
}
