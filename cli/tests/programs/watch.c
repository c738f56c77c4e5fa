/* Prints the line and the kind of each alarm in a candump log, by the header of a model. */
#include <stdio.h>

#include "m.h"

int main(void) {
    static const char *const kinds[] = {"",         "unknown",   "unexpected", "unfinished", "too early",
                                        "too late", "too often", "too seldom", "overdue"};
    static m_watch watch;
    unsigned line = 0, seconds, micros, id, symbol;
    m_watch_begin(&watch);
    while (scanf(" (%u.%u) can0 %x#%*s", &seconds, &micros, &id) == 3) {
        uint32_t time = seconds * 1000000u + micros;
        int alarm = m_watch_push(&watch, m_key(id), time);
        line++;
        if (alarm) printf("%u %s\n", line, kinds[alarm]);
        while ((alarm = m_watch_tick(&watch, time, &symbol))) printf("%u %s\n", line, kinds[alarm]);
    }
    return m_watch_end(&watch);
}
