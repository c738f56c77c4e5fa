// Firmware that learns a live bus, goes over to watching it by itself, and never holds it up.

#include "bus.h"
#include "ram.h"
#include "wire.h"

static PosigramWatcher *watcher;

// Unless the host says how much, a learner gets all the RAM that the rest leaves.
static void begin(void) {
    static PosigramWatcherSettings settings = {.size = sizeof settings, .incidents = 1};
    settings.sender_mask = receive();
    settings.timing = receive();
    settings.payload = receive();
    settings.one_in = receive();
    settings.keys = receive();
    settings.senders = receive();
    settings.edges = receive();
    size_t size, least = 2048, learner = receive();
    bool has_learner = settings.sender_mask != UINT32_MAX;
    settings.learner = learner ? learner : least;
    must(posigram_watcher_memory(&settings, &size));
    if (has_learner && !learner && size < ram_spare_size()) {
        size_t more = ram_spare_size() - size < 0x10000 ? ram_spare_size() - size : 0x10000;
        settings.learner += more;
        size += more;
    }
    void *block = ram_need(size);
    must(posigram_watcher_create(block, size, &settings, &watcher));
    SAY("blocks", size, has_learner ? settings.learner : 0);
}

static PosigramWatcherStatus status = {.size = sizeof status};

// A step is short enough for the bus's buffer to hold what arrives meanwhile.
static bool work(void) {
    bool pending, is_watching;
    must(posigram_watcher_step(watcher, 1, &pending));
    must(posigram_watcher_is_watching(watcher, &is_watching));
    if (is_watching) must(posigram_watcher_status(watcher, &status));
    return pending;
}

// Passes on all but an order. Until it has learned, an alarm only says that the model is not finished.
static void take(BusNews news, const Frame *it) {
    PosigramAlarm alarm;
    PosigramIncident incident;
    PosigramStatus verdict = POSIGRAM_OK;
    if (news == BUS_FRAME) {
        verdict = posigram_watcher_push_frame(watcher, it->id, it->micros, 0, it->data, it->length, &alarm);
    }
    if (news == BUS_GAP) verdict = posigram_watcher_gap(watcher);
    if (news == BUS_END) verdict = posigram_watcher_end(watcher, 0, &alarm);
    bool is_watching = status.phase == POSIGRAM_PHASE_WATCHING;
    uint32_t now = bus_micros();
    do {
        if (is_watching || verdict != POSIGRAM_REJECTED) bus_report(verdict, &alarm);
    } while ((verdict = posigram_watcher_tick(watcher, now, &alarm)) != POSIGRAM_OK);
    while (is_watching && bus_report_closed(posigram_watcher_closed(watcher, &incident), &incident)) {}
}

void firmware(void) {
    const Frame *frame = NULL;
    BusNews news = BUS_EMPTY;
    begin();
    bus_init();
    while (news < BUS_WATCH && status.phase != POSIGRAM_PHASE_WATCHING) {
        news = bus_poll(&frame);
        if (news != BUS_EMPTY) take(news, frame);
        if (news == BUS_EMPTY && !work()) bus_sleep();
    }
    must(posigram_watcher_advance(watcher));
    while (work()) {}
    SAY("watching", status.events, status.skipped, status.is_crowded);

    while (news != BUS_QUIT) {
        news = bus_poll(&frame);
        take(news, frame);
        if (news == BUS_EMPTY) bus_sleep();
    }
    must(posigram_watcher_status(watcher, &status));
    SAY("watched", status.tried);
    // A product would write this to its flash, and watch with it after a reboot, as `live_monitor.c` does.
    must(posigram_watcher_save_model(watcher, bus_keep_model, NULL));
}
