// Firmware that learns with Denis's algorithms T and A, and then watches.
//
// It makes only the bounded calls, and feeds the board's watchdog between them.

#include "board.h"
#include "model.h"
#include "ram.h"
#include "wire.h"

static PosigramDenis *denis;

static void work(void) {
    for (bool pending = true; pending; board_watchdog_feed()) {
        must(posigram_denis_step(denis, 1, &pending));
    }
}

// Resumes from the snapshot in flash, unless that is blank.
static void begin(void) {
    uint32_t size = receive();
    PosigramDenisSettings settings = {.size = sizeof settings};
    settings.max_states = receive();
    settings.alphabet = receive();
    settings.examples = receive();
    uint64_t threshold = receive();
    threshold |= (uint64_t)receive() << 32;
    __builtin_memcpy(&settings.threshold, &threshold, sizeof threshold);
    settings.search = threshold == 0;

    void *block = ram_take(size);
    if (*store_start == 0x00 || *store_start == 0xFF) {
        must(posigram_denis_create(block, size, &settings, &denis));
    } else {
        size_t stored = (uintptr_t)store_end - (uintptr_t)store_start;
        must(posigram_denis_restore(block, size, store_start, stored, &denis));
    }
}

static PosigramStatus offer(uint32_t message) {
    if (message == END_OF_TRACE) return posigram_denis_try_end_word(denis);
    return posigram_denis_try_push_symbol(denis, (PosigramSymbol)(message - FIRST_SYMBOL));
}

// A product would program its flash here.
static int keep(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    say_bytes("snapshot", bytes, size);
    return 0;
}

void firmware(void) {
    begin();
    board_watchdog_start(receive());
    uint32_t traces = 0;
    for (uint32_t message; (message = receive()) != START_WATCHING;) {
        PosigramStatus status;
        while ((status = offer(message)) == POSIGRAM_BUSY) work();
        must(status);
        traces += message == END_OF_TRACE;
    }

    PosigramModel model;
    must(posigram_denis_request_model(denis));
    work();
    must(posigram_denis_model(denis, &model, NULL));
    must(posigram_denis_save(denis, keep, NULL));
    send_model(&model, NULL);

    PosigramMonitor monitor = fastest_monitor(&model);
    watch(&monitor, traces);
}
