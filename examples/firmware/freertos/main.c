// Under FreeRTOS, the receive interrupt checks each CAN frame while a task learns the bus. Once the model
// is good enough, the task saves what it has learned. After a reset, it watches with that at once.

#include <posigram.h>
#include <stdio.h>
#include <stdlib.h>

#include "FreeRTOS.h"
#include "board.h"
#include "queue.h"
#include "task.h"

// With all bits, each identifier is learned by itself. With none, their order is learned too.
#ifndef SENDER_MASK
#define SENDER_MASK 0xFFFFFFFF
#endif

static const PosigramWatcherSettings settings = {
    .size = sizeof settings,
    .sender_mask = SENDER_MASK,
    .timing = 1,
    .payload = 8,
    .incidents = 1,
    .one_in = 1000,
    .keys = 24,
};

static uint32_t block[8 * 1024], second_block[3 * 1024];
static PosigramWatcher *trainer, *checker;
static QueueHandle_t alarms;

// These only measure the example.
static volatile bool is_in_step;
static volatile uint32_t checked, checked_in_steps, slowest;

static void must(PosigramStatus status) {
    if (status == POSIGRAM_OK) return;
    puts(posigram_status_message(status));
    exit(1);
}

// Until learning is over, an alarm only says that the model is not finished.
static bool pass_on(PosigramStatus verdict, const PosigramAlarm *alarm) {
    bool is_watching;
    if (verdict != POSIGRAM_REJECTED) return must(verdict), false;
    must(posigram_watcher_is_watching(checker, &is_watching));
    if (is_watching) xQueueSendFromISR(alarms, alarm, NULL);
    return true;
}

void on_frame(const Frame *frame) {
    PosigramAlarm alarm;
    PosigramStatus verdict =
        posigram_watcher_push_frame(checker, frame->id, frame->micros, 0, frame->data, frame->length, &alarm);
    uint32_t taken = board_micros() - frame->micros;
    pass_on(verdict, &alarm);
    if (taken > slowest) slowest = taken;
    checked++;
    checked_in_steps += is_in_step;
}

void on_timer(void) {
    PosigramAlarm alarm;
    while (pass_on(posigram_watcher_tick(checker, board_micros(), &alarm), &alarm)) {}
}

static PosigramWatcherStatus learn(void) {
    PosigramWatcherStatus status = {.size = sizeof status};
    while (status.phase != POSIGRAM_PHASE_WATCHING) {
        bool pending;
        is_in_step = true;
        must(posigram_watcher_step(trainer, 1, &pending));
        is_in_step = false;
        must(posigram_watcher_status(trainer, &status));
        if (status.homeless > 0) must(POSIGRAM_TOO_MANY_KEYS);
        if (!pending) vTaskDelay(1);
    }
    return status;
}

static void tell_costs(void) {
    taskENTER_CRITICAL();
    uint32_t all = checked, unchecked = board_frames() - all;
    taskEXIT_CRITICAL();
    printf("checked %lu frames, %lu inside steps; %lu unchecked; slowest verdict %lu us\n", all,
           checked_in_steps, unchecked, slowest);
}

static void task(void *has_resumed) {
    board_start();
    PosigramWatcherStatus status = learn();
    if (!has_resumed) {
        printf("learned from %lu frames, and skipped %lu\n", status.events, status.skipped);
        flash_erase();
        must(posigram_watcher_save(trainer, flash_append, NULL));
        tell_costs();
        board_reset();
    }

    // A product would wait for alarms for ever. This one has a frame lost, to show one.
    PosigramAlarm alarm;
    puts("resumed after a reset");
    for (int second = 0; second < 2; second++) {
        while (xQueueReceive(alarms, &alarm, pdMS_TO_TICKS(1000))) {
            printf("second %d: incident of %03lX, kind %lu\n", second, alarm.key, alarm.kind);
        }
        if (second == 0) board_lose_a_frame();
    }
    tell_costs();
    exit(0);
}

int main(void) {
    static StaticQueue_t queue;
    static PosigramAlarm places[8];
    static StaticTask_t control;
    static StackType_t stack[640];

    // A blank store is refused, and so is one whose writing was cut off.
    bool has_resumed =
        posigram_watcher_restore(block, sizeof block, &settings, store, STORE_BYTES, &trainer) == POSIGRAM_OK;
    must(has_resumed ? posigram_watcher_advance(trainer)
                     : posigram_watcher_create(block, sizeof block, &settings, &trainer));
    must(posigram_watcher_split(trainer, second_block, sizeof second_block, &checker));
    puts("started");

    alarms = xQueueCreateStatic(8, sizeof *places, (uint8_t *)places, &queue);
    xTaskCreateStatic(task, "posigram", sizeof stack / sizeof *stack, (void *)has_resumed, 1, stack, &control);
    vTaskStartScheduler();
}

void vApplicationStackOverflowHook(TaskHandle_t task, char *name) {
    (void)task, (void)name;
    abort();
}
