/* Prints the kind and the symbol of each alarm in a candump log, by the header of a model. With an
 * argument it gathers incidents, and prints the count of each as it ends. */
#include <stdio.h>

#include "m.h"

static m_watch watch;

static void tell(int alarm, unsigned long line) {
    if (alarm) printf("alarm %lu %d %u %lu\n", line, alarm, watch.symbol, (unsigned long)watch.incident);
}

static void tell_closed(void) {
    m_incident it;
    while (m_watch_closed(&watch, &it)) {
        printf("closed %lu %d %lu %u %lu\n", (unsigned long)it.number, it.kind, (unsigned long)it.alarms,
               it.subjects, (unsigned long)it.length);
    }
}

int main(int count, char **arguments) {
    char text[256], bytes[130];
    unsigned long line = 0, seconds, micros, id;
    (void)arguments;
    m_watch_begin(&watch);
    if (count > 1) m_watch_gather(&watch);
    while (fgets(text, sizeof text, stdin)) {
        uint8_t payload[64];
        unsigned length = 0, byte, symbol;
        uint32_t time;
        int alarm;
        bytes[0] = 0;
        if (sscanf(text, " (%lu.%lu) %*s %lx#%128s", &seconds, &micros, &id, bytes) < 3) return 1;
        while (sscanf(bytes + 2 * length, "%2x", &byte) == 1) payload[length++] = (uint8_t)byte;
        time = (uint32_t)(seconds * 1000000u + micros);
        tell(m_watch_key(&watch, (uint32_t)id, time, payload, length), ++line);
        while ((alarm = m_watch_tick(&watch, time, &symbol))) tell(alarm, line);
        tell_closed();
    }
    tell(m_watch_end(&watch), line);
    tell_closed();
    return 0;
}
