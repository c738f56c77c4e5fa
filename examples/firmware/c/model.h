// What the firmware does with a model.

#ifndef MODEL_H
#define MODEL_H

#include <posigram.h>

// Sends the table, with counts if it comes from `learner`, which may be null.
void send_model(const PosigramModel *model, PosigramLearner *learner);

// A monitor for `model`. It has an index, which is faster, if there is RAM left for one.
PosigramMonitor fastest_monitor(const PosigramModel *model);

// Reports each bad trace as soon as it goes wrong, until the host quits. The next trace has the
// number `trace`.
void watch(PosigramMonitor *monitor, uint32_t trace);

#endif
