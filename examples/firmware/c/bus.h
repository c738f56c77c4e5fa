// A bus that does not wait. A product has a CAN controller and a timer in its place.
//
// The host sends each frame with its recorded time. The clock runs on as the library works, at 16
// million instructions a second. Frames arrive when their time has come, and are missed if 32 others
// are still waiting.

#ifndef BUS_H
#define BUS_H

#include <posigram.h>

typedef enum {
    BUS_FRAME,
    // Frames were lost.
    BUS_GAP,
    // No frame has arrived.
    BUS_EMPTY,
    // A recording has ended.
    BUS_END,
    // The host's orders: finish learning, while the bus pauses; end the run.
    BUS_WATCH,
    BUS_QUIT,
} BusNews;

typedef struct {
    uint32_t id, micros;
    uint8_t length, data[64];
} Frame;

void bus_init(void);

// What has arrived, the oldest first. It does not wait. A frame is good until the next call.
BusNews bus_poll(const Frame **frame);

// Sleeps until a frame arrives, or for a while.
void bus_sleep(void);

// The time by the clock that stamps the frames.
uint32_t bus_micros(void);

// Each tells the host of what a call has given, if anything, and says whether there was something.
bool bus_report(PosigramStatus status, const PosigramAlarm *alarm);
bool bus_report_closed(PosigramStatus status, const PosigramIncident *incident);

// A `PosigramWrite` that sends a model to the host.
int bus_keep_model(void *context, const uint8_t *bytes, size_t size);

#endif
