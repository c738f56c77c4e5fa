// Firmware that learns with Denis's algorithms T and A, and then watches.

#include "model.h"
#include "ram.h"
#include "wire.h"

static PosigramDenis *begin(void) {
    uint32_t size = receive();
    PosigramDenisSettings settings = {.size = sizeof settings};
    settings.max_states = receive();
    settings.alphabet = receive();
    settings.phase_one = receive();
    settings.phase_two = receive();
    uint64_t threshold = receive();
    threshold |= (uint64_t)receive() << 32;
    __builtin_memcpy(&settings.threshold, &threshold, sizeof threshold);

    PosigramDenis *denis;
    must(posigram_denis_create(ram_take(size), size, &settings, &denis));
    return denis;
}

void firmware(void) {
    PosigramDenis *denis = begin();
    uint32_t traces = 0;
    for (uint32_t message; (message = receive()) != START_WATCHING;) {
        if (message == END_OF_TRACE) {
            must(posigram_denis_end_word(denis));
            traces++;
        } else {
            must(posigram_denis_push_symbol(denis, (PosigramSymbol)(message - FIRST_SYMBOL)));
        }
    }

    PosigramModel model;
    must(posigram_denis_model(denis, &model, NULL));
    send_model(&model, NULL);

    PosigramMonitor monitor = fastest_monitor(&model);
    watch(&monitor, traces);
}
