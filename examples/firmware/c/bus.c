#include "bus.h"

#include "meter.h"
#include "wire.h"

enum { BUFFER = 32, MILLISECOND = 1000 };

typedef struct {
    Frame frame;
    uint8_t news;
    // The frames that were lost just before.
    uint16_t lost;
} Item;

static Item buffer[BUFFER], next;
static uint32_t oldest, waiting, frames, missed;
static uint32_t micros, ticks_in_millisecond, spare_ticks;

// A message is the number of its news. For a frame, the identifier and the time since the last follow.
static void read_next(void) {
    next.news = (uint8_t)receive();
    if (next.news != BUS_FRAME) return;
    next.frame.id = receive();
    next.frame.micros += receive();
}

void bus_init(void) {
    ticks_in_millisecond = receive();
    read_next();
    // The bus starts now, however long the firmware took to get ready.
    meter_take_ticks();
}

uint32_t bus_micros(void) {
    uint32_t ticks = meter_take_ticks();
    micros += ticks / ticks_in_millisecond * MILLISECOND;
    spare_ticks += ticks % ticks_in_millisecond * MILLISECOND;
    micros += spare_ticks / ticks_in_millisecond;
    spare_ticks %= ticks_in_millisecond;
    return micros;
}

// An order holds the bus back until it has been obeyed.
static bool is_held(void) {
    return waiting > 0 && buffer[(oldest + waiting - 1) % BUFFER].news >= BUS_WATCH;
}

static void arrive(void) {
    uint32_t now = bus_micros();
    while (!is_held() && (int32_t)(now - next.frame.micros) >= 0) {
        if (waiting < BUFFER) {
            buffer[(oldest + waiting++) % BUFFER] = next;
            next.lost = 0;
            if (next.news >= BUS_WATCH) return;
        } else if (next.news == BUS_FRAME && next.lost < UINT16_MAX) {
            next.lost++;
        } else {
            return;
        }
        read_next();
    }
}

BusNews bus_poll(Frame *frame) {
    // After a pause for an order, the recording goes on where it stopped.
    static bool is_paused;
    if (is_paused) {
        is_paused = false;
        meter_take_ticks();
        micros = next.frame.micros;
        read_next();
    }
    arrive();
    if (waiting == 0) return BUS_EMPTY;
    Item *item = &buffer[oldest];
    if (item->lost > 0) {
        missed += item->lost;
        frames += item->lost;
        item->lost = 0;
        return BUS_GAP;
    }
    oldest = (oldest + 1) % BUFFER;
    waiting--;
    *frame = item->frame;
    frames += item->news == BUS_FRAME;
    is_paused = item->news == BUS_WATCH;
    if (item->news == BUS_QUIT) SAY("missed", missed);
    return item->news;
}

void bus_sleep(void) {
    uint32_t left = next.frame.micros - bus_micros();
    if (waiting == 0 && (int32_t)left > 0) micros += left < MILLISECOND ? left : MILLISECOND;
}

bool bus_report(PosigramStatus status, const PosigramAlarm *alarm) {
    if (status != POSIGRAM_REJECTED) {
        must(status);
        return false;
    }
    // What is overdue is told with the frame that comes next.
    uint32_t frame = frames - (alarm->kind != POSIGRAM_ALARM_OVERDUE);
    SAY("alarm", frame, alarm->kind, alarm->symbol != POSIGRAM_NONE, alarm->key);
    return true;
}
