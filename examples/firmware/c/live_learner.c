// Firmware that learns a CAN bus in the least RAM: the timing and the payloads of each identifier. It
// checks nothing meanwhile. A product would write the model to its flash, and then watch as
// `live_monitor.c` does, in the same block.

#include "bus.h"
#include "ram.h"
#include "wire.h"

void firmware(void) {
    PosigramTraffic *traffic;
    static PosigramTrafficSettings settings = {
        .size = sizeof settings, .mode = POSIGRAM_MODE_STREAM, .senders = POSIGRAM_SENDERS_EACH};
    settings.timing = receive();
    settings.payload = receive();
    settings.symbols = receive();
    size_t size;
    must(posigram_traffic_memory(&settings, &size));
    void *block = ram_need(size);
    must(posigram_traffic_create(block, size, &settings, &traffic));
    SAY("blocks", size, 0);
    bus_init();

    const Frame *it;
    for (BusNews news; (news = bus_poll(&it)) != BUS_QUIT;) {
        if (news == BUS_FRAME) {
            PosigramSymbol symbol;
            must(posigram_traffic_symbol_of_key(traffic, it->id, &symbol));
            must(posigram_traffic_offer(traffic, symbol, it->micros, 0, it->data, it->length));
        }
        if (news == BUS_GAP) must(posigram_traffic_gap(traffic));
        if (news == BUS_END) must(posigram_traffic_end(traffic, 0));
        if (news == BUS_EMPTY) bus_sleep();
    }
    must(posigram_traffic_finish(traffic, bus_keep_model, NULL));
}
