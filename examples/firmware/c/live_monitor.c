// Firmware that only watches a live bus, with a model in flash. It links none of the learner.

#include "board.h"
#include "bus.h"
#include "ram.h"
#include "wire.h"

void firmware(void) {
    PosigramModel model;
    PosigramLiveMonitor *monitor;
    size_t size, stored = receive();
    must(posigram_model_load(store_start, stored, &model));
    must(posigram_live_monitor_memory(&model, 1, &size));
    must(posigram_live_monitor_create(ram_take(size), size, &model, 1, &monitor));
    SAY("blocks", size, 0);
    bus_init();

    Frame frame;
    PosigramAlarm alarm;
    for (BusNews news; (news = bus_poll(&frame)) != BUS_QUIT;) {
        if (news == BUS_FRAME) {
            bus_report(posigram_live_monitor_push(monitor, frame.id, frame.micros, 0, &alarm), &alarm);
        }
        if (news == BUS_GAP) must(posigram_live_monitor_gap(monitor));
        if (news == BUS_EMPTY) {
            while (bus_report(posigram_live_monitor_tick(monitor, bus_micros(), &alarm), &alarm)) {}
            bus_sleep();
        }
    }
}
