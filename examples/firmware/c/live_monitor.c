// Firmware that only watches a live bus, with a model that stays in flash. It links none of the learner.

#include "board.h"
#include "bus.h"
#include "ram.h"
#include "wire.h"

static PosigramLiveMonitor *monitor;

static void let_time_pass(void) {
    PosigramAlarm alarm;
    PosigramIncident incident;
    uint32_t now = bus_micros();
    while (bus_report(posigram_live_monitor_tick(monitor, now, &alarm), &alarm)) {}
    while (bus_report_closed(posigram_live_monitor_closed(monitor, &incident), &incident)) {}
}

void firmware(void) {
    PosigramModel model;
    size_t size, stored = receive();
    must(posigram_model_load(store_start, stored, &model));
    must(posigram_live_monitor_memory_in_place(&model, 1, &size));
    void *block = ram_need(size);
    must(posigram_live_monitor_create_in_place(block, size, &model, 1, &monitor));
    must(posigram_live_monitor_gather_incidents(monitor));
    SAY("blocks", size, 0);
    bus_init();

    const Frame *it;
    PosigramAlarm alarm;
    for (BusNews news; (news = bus_poll(&it)) != BUS_QUIT; let_time_pass()) {
        if (news == BUS_FRAME) {
            bus_report(posigram_live_monitor_push_frame(monitor, it->id, it->micros, 0, it->data, it->length, &alarm),
                       &alarm);
        }
        if (news == BUS_GAP) must(posigram_live_monitor_gap(monitor));
        if (news == BUS_END) bus_report(posigram_live_monitor_end(monitor, 0, &alarm), &alarm);
        if (news == BUS_EMPTY) bus_sleep();
    }
}
