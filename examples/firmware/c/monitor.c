// Firmware that only watches, with a model that lies in flash. It links none of the learner.

#include "board.h"
#include "model.h"
#include "wire.h"

void firmware(void) {
    PosigramModel model;
    PosigramMonitor monitor;
    size_t stored = receive();
    must(posigram_model_load(store_start, stored, &model));
    must(posigram_monitor_init(&monitor, &model));
    watch(&monitor, 0);
}
