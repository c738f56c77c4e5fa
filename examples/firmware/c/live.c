// Firmware that learns a live bus, goes over to watching it by itself, and never holds it up.

#include "bus.h"
#include "ram.h"
#include "wire.h"

static PosigramWatcher *watcher;

// Unless the host says how much, the learner gets all the RAM that the rest leaves.
static void begin(void) {
    PosigramWatcherSettings settings = {.size = sizeof settings};
    settings.sender_mask = receive();
    settings.timing = receive();
    settings.one_in = receive();
    settings.keys = receive();
    settings.senders = receive();
    settings.edges = receive();
    size_t size, least = 2048, learner = receive();
    settings.learner = learner ? learner : least;
    must(posigram_watcher_memory(&settings, &size));
    if (!learner && size < ram_spare_size()) {
        size_t more = ram_spare_size() - size < 0x10000 ? ram_spare_size() - size : 0x10000;
        settings.learner += more;
        size += more;
    }
    must(posigram_watcher_create(ram_take(size), size, &settings, &watcher));
    SAY("blocks", size, settings.learner);
}

static PosigramWatcherStatus progress(void) {
    PosigramWatcherStatus status = {.size = sizeof status};
    must(posigram_watcher_status(watcher, &status));
    return status;
}

// A step is short enough for the bus's buffer to hold what arrives meanwhile.
static bool work(void) {
    bool pending;
    must(posigram_watcher_step(watcher, 1, &pending));
    return pending;
}

static int keep(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    say_bytes("model", bytes, size);
    return 0;
}

static void finish_learning(void) {
    while (progress().phase != POSIGRAM_PHASE_WATCHING) {
        must(posigram_watcher_advance(watcher));
        while (work()) {}
    }
}

// Until it has learned, an alarm only says that the model is not finished.
static BusNews learn(void) {
    Frame frame;
    BusNews news = BUS_EMPTY;
    while (news < BUS_WATCH && progress().phase != POSIGRAM_PHASE_WATCHING) {
        news = bus_poll(&frame);
        if (news == BUS_FRAME) {
            PosigramStatus status = posigram_watcher_push(watcher, frame.id, frame.micros, 0, NULL);
            if (status != POSIGRAM_REJECTED) must(status);
        }
        if (news == BUS_GAP) must(posigram_watcher_gap(watcher));
        if (news == BUS_ADVANCE) must(posigram_watcher_advance(watcher));
        if (news == BUS_EMPTY && !work()) bus_sleep();
    }
    finish_learning();
    return news;
}

static void watch(BusNews news) {
    Frame frame;
    PosigramAlarm alarm;
    while (news != BUS_QUIT) {
        news = bus_poll(&frame);
        if (news == BUS_FRAME) {
            bus_report(posigram_watcher_push(watcher, frame.id, frame.micros, 0, &alarm), &alarm);
        }
        if (news == BUS_GAP) must(posigram_watcher_gap(watcher));
        if (news == BUS_EMPTY) {
            while (bus_report(posigram_watcher_tick(watcher, bus_micros(), &alarm), &alarm)) {}
            bus_sleep();
        }
    }
}

void firmware(void) {
    begin();
    bus_init();
    BusNews news = learn();
    PosigramWatcherStatus status = progress();
    SAY("watching", status.events, status.skipped);
    watch(news);
    // A product would write this to its flash, and watch with it after a reboot, as `live_monitor.c` does.
    must(posigram_watcher_save_model(watcher, keep, NULL));
}
