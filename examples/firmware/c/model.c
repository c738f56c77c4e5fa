#include "model.h"

#include "ram.h"
#include "wire.h"

void send_model(const PosigramModel *model, Count count) {
    PosigramEdge *edges = ram_spare();
    size_t states, size, capacity = ram_spare_size() / sizeof *edges;
    must(posigram_model_states(model, &states));
    for (PosigramState state = 0; state < states; state++) {
        bool accepting;
        must(posigram_model_is_accepting(model, state, &accepting));
        SAY("state", accepting, count ? count(state, POSIGRAM_END_OF_TRACE) : 0);
        must(posigram_model_edges(model, state, edges, capacity, &size));
        for (const PosigramEdge *edge = edges; edge < edges + size; edge++) {
            SAY("edge", edge->symbol, edge->target, count ? count(state, edge->symbol) : 0);
        }
    }
}

PosigramMonitor fastest_monitor(const PosigramModel *model) {
    PosigramMonitor monitor;
    size_t size;
    must(posigram_monitor_index_memory(model, &size));
    if (size <= ram_spare_size()) {
        must(posigram_monitor_init_indexed(&monitor, model, ram_take(size), size));
        SAY("index", size);
    } else {
        must(posigram_monitor_init(&monitor, model));
    }
    return monitor;
}

void watch(PosigramMonitor *monitor, uint32_t trace) {
    uint32_t position = 0;
    bool was_good = true;
    for (uint32_t message; (message = receive()) != QUIT;) {
        if (message == START_WATCHING) continue;
        bool is_end = message == END_OF_TRACE;
        PosigramStatus verdict =
            is_end ? posigram_monitor_end(monitor)
                   : posigram_monitor_push(monitor, (PosigramSymbol)(message - FIRST_SYMBOL));
        if (was_good && verdict != POSIGRAM_OK) SAY("rejected", trace, position);
        was_good = is_end || verdict == POSIGRAM_OK;
        position = is_end ? 0 : position + 1;
        trace += is_end;
    }
}
