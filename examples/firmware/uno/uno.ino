// An Arduino Uno watches a CAN bus with a generated header, whose tables stay in flash. It needs no
// library. Make the header from a recording of good traffic, in this folder:
//
//     posigram learn drive.log -o bus.h
//
// With a CAN shield, have `receive` give what its library reads, and `micros()`.

#include "bus.h"

struct Frame {
  uint32_t id, time;
  uint8_t length, data[8];
};

static bus_watch watch;

static void report(int kind, uint32_t time) {
  Serial.print(F("incident of kind "));
  Serial.print(kind);
  Serial.print(F(" at "));
  Serial.println(time);
}

// A made-up bus: thirty identifiers take turns, each with a counter. One frame is lost, and one is too long.
static bool receive(Frame *frame) {
  static uint16_t next;
  if (next == 100) next++;
  if (next == 400) return false;
  *frame = {0x100u + next % 30, 1000ul * next, uint8_t(next == 301 ? 3 : 2), {0x55, uint8_t(next / 30 % 4)}};
  next++;
  return true;
}

void setup() {
  Serial.begin(115200);
  bus_watch_begin(&watch);
  bus_watch_gather(&watch);
}

void loop() {
  static bool has_ended;
  Frame frame;
  unsigned overdue;
  if (receive(&frame)) {
    if (int kind = bus_watch_key(&watch, frame.id, frame.time, frame.data, frame.length)) report(kind, frame.time);
    while (int kind = bus_watch_tick(&watch, frame.time, &overdue)) report(kind, frame.time);
  } else if (!has_ended) {
    has_ended = true;
    Serial.println(F("the end"));
  }
}
