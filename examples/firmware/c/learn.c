// Firmware that learns from the host's traces, and then watches them.
//
// It makes only the bounded calls, so the loop in `work` is the one place to feed a watchdog.

#include "board.h"
#include "model.h"
#include "ram.h"
#include "wire.h"

// Making a model is work, so the firmware asks whether to trust it only this often, in traces.
enum { TRUST_INTERVAL = 100 };

static PosigramLearner *learner;

// The most steps in a row. A queue must hold what arrives in that time.
static uint32_t longest_burst;

static void work(void) {
    uint32_t steps = 0;
    for (bool pending = true; pending; steps++) must(posigram_learner_step(learner, 1, &pending));
    if (steps > longest_burst) longest_burst = steps;
}

// Resumes from the snapshot in flash, unless that is blank.
static void begin(size_t size, uint32_t open_ended) {
    void *block = ram_take(size);
    if (*store_start == 0x00 || *store_start == 0xFF) {
        PosigramLearnerSettings settings = {.size = sizeof settings, .open_ended = open_ended};
        must(posigram_learner_create(block, size, &settings, &learner));
    } else {
        size_t stored = (uintptr_t)store_end - (uintptr_t)store_start;
        must(posigram_learner_restore(block, size, store_start, stored, &learner));
    }
}

static PosigramStatus offer(uint32_t message) {
    if (message == END_OF_TRACE) return posigram_learner_try_end(learner);
    return posigram_learner_try_push(learner, (PosigramSymbol)(message - FIRST_SYMBOL));
}

// A busy learner takes nothing. The message waits here, and later ones are not yet read.
static void feed(uint32_t message) {
    PosigramStatus status;
    while ((status = offer(message)) == POSIGRAM_BUSY) work();
    must(status);
}

// Brings the model up to date, and gives the chance that it rejects a good trace, as the bits of
// a float. Those of positive floats can be compared as they are.
static uint32_t update_model(void) {
    PosigramLearnerTrust trust = {.size = sizeof trust};
    uint32_t bits;
    must(posigram_learner_request_model(learner));
    work();
    must(posigram_learner_trust(learner, &trust));
    __builtin_memcpy(&bits, &trust.rejection_chance, sizeof bits);
    return bits;
}

// Learns until the host says so or, unless `enough` is zero, the chance of rejecting a good trace
// is down to that. It gives the number of traces.
static uint32_t learn(uint32_t enough) {
    uint32_t traces = 0, unchecked = 0;
    for (uint32_t message; (message = receive()) != START_WATCHING;) {
        feed(message);
        if (message != END_OF_TRACE) continue;
        traces++;
        if (enough && ++unchecked == TRUST_INTERVAL) {
            if (update_model() <= enough) break;
            unchecked = 0;
        }
    }
    return traces;
}

// A product would program its flash here. The host keeps the snapshot for an emulated board.
static int keep(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    say_bytes("snapshot", bytes, size);
    return 0;
}

static uint32_t count(PosigramState state, PosigramSymbol symbol) {
    uint32_t found;
    must(posigram_learner_count(learner, state, symbol, &found));
    return found;
}

void firmware(void) {
    uint32_t size = receive(), open_ended = receive(), enough = receive();
    begin(size, open_ended);
    uint32_t traces = learn(enough), chance = update_model();
    must(posigram_learner_save(learner, keep, NULL));

    PosigramLearnerStats stats = {.size = sizeof stats};
    PosigramModel model;
    must(posigram_learner_stats(learner, &stats));
    must(posigram_learner_model(learner, &model));
    SAY("learned", traces, chance, stats.forgotten > 0, stats.crowded);
    SAY("burst", longest_burst);
    send_model(&model, count);

    PosigramMonitor monitor = fastest_monitor(&model);
    watch(&monitor, traces);
}
