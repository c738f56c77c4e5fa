// An Arduino Uno watches a CAN bus with a generated header, whose tables stay in flash. It needs no
// library. Make the header from a recording of good traffic, in this folder:
//
//     posigram learn drive.log -o bus.h
//
// The frames come over the serial port as `candump -L` prints them. With a CAN shield, call `check` with
// what its library reads, and with `micros()`.

#include "bus.h"

static bus_watch watch;

static void report(int kind, uint32_t time) {
  Serial.print(F("incident of kind "));
  Serial.print(kind);
  Serial.print(F(" at "));
  Serial.println(time);
}

static void check(uint32_t id, uint32_t time, const uint8_t *data, uint8_t length) {
  unsigned overdue;
  if (int kind = bus_watch_key(&watch, id, time, data, length)) report(kind, time);
  while (int kind = bus_watch_tick(&watch, time, &overdue)) report(kind, time);
}

// A line is as in `(12.000250) can0 1DB#00FF`.
static void take_line(char *line) {
  uint32_t time = strtoul(line + 1, &line, 10) * 1000000;
  time += strtoul(line + 1, &line, 10);
  const char *frame = strrchr(line, ' ');
  if (!frame) return;
  const uint32_t id = strtoul(frame, &line, 16);
  uint8_t data[8], length = 0;
  for (line += *line == '#'; length < sizeof data && isxdigit(line[0]) && line[1]; line += 2) {
    const char digits[] = {line[0], line[1], 0};
    data[length++] = strtoul(digits, NULL, 16);
  }
  check(id, time, data, length);
}

void setup() {
  Serial.begin(115200);
  bus_watch_begin(&watch);
  bus_watch_gather(&watch);
  Serial.println(F("watching"));
}

void loop() {
  static char line[64];
  static uint8_t length;
  const int next = Serial.read();
  if (next == '\n') {
    line[length] = 0;
    if (line[0] == '(') take_line(line);
    length = 0;
    // The sender may wait for this, so that the port's small buffer never runs over.
    Serial.println('.');
  } else if (next >= 0 && length < sizeof line - 1) {
    line[length++] = next;
  }
}
