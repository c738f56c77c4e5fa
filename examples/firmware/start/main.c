// Learns a made-up bus on a micro:bit, goes over to watching it, and finds a frame that is missing.

#include <posigram.h>
#include <stdio.h>

static uint32_t block[3072];

int main(void) {
    const uint32_t ids[] = {0x0C0, 0x1A0, 0x3D0};
    PosigramWatcherSettings settings = {
        .size = sizeof settings, .sender_mask = ~0u, .timing = 1, .one_in = 20, .keys = 4, .edges = 16};
    PosigramWatcher *watcher;
    PosigramStatus status = posigram_watcher_create(block, sizeof block, &settings, &watcher);
    if (status != POSIGRAM_OK) return puts(posigram_status_message(status)), 1;

    for (uint32_t frame = 0; frame < 1500; frame++) {
        PosigramAlarm alarm;
        bool pending = true;
        if (frame == 1400) continue;
        if (posigram_watcher_push(watcher, ids[frame % 3], frame * 10000, 0, &alarm) == POSIGRAM_REJECTED) {
            printf("frame %lu: %03lX is late\n", frame, alarm.key);
        }
        while (pending) posigram_watcher_step(watcher, 1, &pending);
    }
    return 0;
}
