// The plain calls, which do the heavy work before they return. They need the most stack.

#include "model.h"
#include "ram.h"
#include "wire.h"

void firmware(void) {
    uint32_t size = receive(), traces = 0;
    PosigramLearner *learner;
    must(posigram_learner_create(ram_take(size), size, NULL, &learner));
    for (uint32_t message; (message = receive()) != START_WATCHING;) {
        if (message == END_OF_TRACE) {
            must(posigram_learner_end(learner));
            traces++;
        } else {
            must(posigram_learner_push(learner, (PosigramSymbol)(message - FIRST_SYMBOL)));
        }
    }

    PosigramLearnerTrust trust = {.size = sizeof trust};
    PosigramModel model;
    must(posigram_learner_trust(learner, &trust));
    must(posigram_learner_model(learner, &model));
    send_model(&model, NULL);

    PosigramMonitor monitor = fastest_monitor(&model);
    watch(&monitor, traces);
}
