#include "bus.h"

#include "meter.h"
#include "wire.h"

enum { BUFFER = 32, MILLISECOND = 1000 };

// The next message, and when it arrives.
static BusNews news;
static Frame next;
static uint32_t due;
static bool is_taken, has_missed;

// When each of the latest frames left the buffer, and the stamp of the last one with its arrival.
static uint32_t left_at[BUFFER], taken, last_stamp, last_due;
static uint32_t frames, missed;
static uint32_t micros, ticks_in_millisecond, spare_ticks;

static void read_next(void) {
    is_taken = false;
    news = (BusNews)receive();
    if (news != BUS_FRAME) return;
    next.id = receive();
    next.micros += receive();
    due += receive();
    next.length = (uint8_t)receive();
    for (uint8_t at = 0; at < next.length; at++) next.data[at] = (uint8_t)receive();
}

void bus_init(void) {
    ticks_in_millisecond = receive();
    read_next();
    // The bus starts now, however long the firmware took to get ready.
    meter_take_ticks();
}

static uint32_t now(void) {
    uint32_t ticks = meter_take_ticks();
    micros += ticks / ticks_in_millisecond * MILLISECOND;
    spare_ticks += ticks % ticks_in_millisecond * MILLISECOND;
    micros += spare_ticks / ticks_in_millisecond;
    spare_ticks %= ticks_in_millisecond;
    return micros;
}

// It never passes the stamp of a frame that has yet to be taken.
uint32_t bus_micros(void) {
    if (is_taken) return last_stamp;
    int32_t since = (int32_t)(now() - last_due), most = (int32_t)(next.micros - last_stamp);
    return last_stamp + (uint32_t)(since < most ? since : most > 0 ? most : 0);
}

BusNews bus_poll(const Frame **frame) {
    if (is_taken && news == BUS_WATCH) {
        meter_take_ticks();
        micros = due;
        taken = 0;
    }
    if (is_taken) read_next();
    while (news == BUS_FRAME && taken >= BUFFER && (int32_t)(left_at[taken % BUFFER] - due) > 0) {
        missed++, frames++, has_missed = true;
        read_next();
    }
    if (has_missed) return has_missed = false, BUS_GAP;
    if (news == BUS_FRAME) {
        if ((int32_t)(now() - due) < 0) return BUS_EMPTY;
        left_at[taken++ % BUFFER] = micros;
        frames++, last_stamp = next.micros, last_due = due;
        *frame = &next;
    }
    if (news == BUS_QUIT) SAY("missed", missed);
    is_taken = true;
    return news;
}

// The longer the silence has been, the longer it sleeps, so that a night takes few rounds.
void bus_sleep(void) {
    uint32_t left = due - now(), most = MILLISECOND + (micros - last_due) / 16;
    if ((int32_t)left > 0) micros += left < most ? left : most;
}

bool bus_report(PosigramStatus status, const PosigramAlarm *alarm) {
    if (status != POSIGRAM_REJECTED) return must(status), false;
    bool has_key = alarm->symbol != POSIGRAM_NONE || alarm->kind == POSIGRAM_ALARM_UNKNOWN;
    SAY("alarm", frames - (frames > 0), alarm->kind, has_key, alarm->key);
    return true;
}

bool bus_report_closed(PosigramStatus status, const PosigramIncident *incident) {
    if (status != POSIGRAM_REJECTED) return must(status), false;
    SAY("closed", incident->number, incident->alarms);
    return true;
}

int bus_keep_model(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    say_bytes("model", bytes, size);
    return 0;
}
