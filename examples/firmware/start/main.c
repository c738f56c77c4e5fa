// Learns a made-up CAN bus on a micro:bit, goes over to watching it, and finds a frame that is lost.

#include <posigram.h>
#include <stdio.h>

static const PosigramWatcherSettings settings = {
    .size = sizeof settings,
    .sender_mask = UINT32_MAX,  // Each identifier is learned by itself,
    .timing = 1,                // with its period
    .payload = 8,               // and any counter in its bytes,
    .one_in = 100,              // until fewer than one good frame in 100 would raise an alarm.
    .incidents = 1,             // One fault gives one alarm.
    .keys = 8,
};

static uint32_t block[2048];

int main(void) {
    const uint32_t ids[] = {0x0C0, 0x1A0, 0x3D0};
    PosigramWatcher *watcher;
    PosigramStatus status = posigram_watcher_create(block, sizeof block, &settings, &watcher);
    bool is_watching = false;

    for (uint32_t n = 0; n < 1500 && status == POSIGRAM_OK; n++) {
        if (n == 1400) continue;
        const uint8_t data[] = {0x55, n / 3 % 16};
        PosigramAlarm alarm;
        status = posigram_watcher_push_frame(watcher, ids[n % 3], n * 10000, 0, data, sizeof data, &alarm);
        if (status == POSIGRAM_REJECTED) {
            if (is_watching) printf("frame %lu: something is wrong with %03lX\n", n, alarm.key);
            status = POSIGRAM_OK;
        }
        for (bool pending = true; pending && status == POSIGRAM_OK;) {
            status = posigram_watcher_step(watcher, 1, &pending);
        }
        if (!is_watching && posigram_watcher_is_watching(watcher, &is_watching) == POSIGRAM_OK && is_watching) {
            printf("frame %lu: watching\n", n);
        }
    }
    if (status != POSIGRAM_OK) puts(posigram_status_message(status));
    return status != POSIGRAM_OK || !is_watching;
}
