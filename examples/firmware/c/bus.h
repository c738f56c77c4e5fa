// A bus that does not wait. A product has a CAN controller and a timer in its place.
//
// The host sends each frame with its recorded time. The clock runs on as the library works, at 16
// million instructions a second. Frames arrive when their time has come, in a small buffer, and are
// lost if that is full.

#ifndef BUS_H
#define BUS_H

#include <posigram.h>

typedef enum {
    BUS_FRAME,
    // Frames were lost, or another recording begins.
    BUS_GAP,
    // No frame has arrived.
    BUS_EMPTY,
    // The host's orders: end the present phase; do so until learning is over; end the run.
    BUS_ADVANCE,
    BUS_WATCH,
    BUS_QUIT,
} BusNews;

typedef struct {
    uint32_t id, micros;
} Frame;

void bus_init(void);

// What has arrived, the oldest first. It does not wait.
BusNews bus_poll(Frame *frame);

// Sleeps until a frame arrives, or for a millisecond.
void bus_sleep(void);

uint32_t bus_micros(void);

// Tells the host of the alarm that a call has given, if any, and says whether there was one.
bool bus_report(PosigramStatus status, const PosigramAlarm *alarm);

#endif
