// What the firmware does with a model.

#ifndef MODEL_H
#define MODEL_H

#include <posigram.h>

// How often a state read a symbol, or a trace ended there.
typedef uint32_t (*Count)(PosigramState state, PosigramSymbol symbol);

// Sends the table, with counts unless `count` is null.
void send_model(const PosigramModel *model, Count count);

// A monitor for `model`. It has an index, which is faster, if there is RAM left for one.
PosigramMonitor fastest_monitor(const PosigramModel *model);

// Reports each bad trace as soon as it goes wrong, until the host quits. The next trace has the
// number `trace`.
void watch(PosigramMonitor *monitor, uint32_t trace);

#endif
