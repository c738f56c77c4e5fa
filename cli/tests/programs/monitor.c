/* Prints the names in an exported header, each ended by a NUL, and then for each line of symbol
 * numbers on standard input how many of them were good, and whether the trace is accepted. */
#include "other.h"
#include "wire-2.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static char line[1 << 16];
    unsigned symbol;
    for (symbol = 0; symbol < WIRE_2_SYMBOLS; symbol++) {
        if (wire_2_symbol(wire_2_names[symbol]) != symbol) return 1;
        printf("%s%c", wire_2_names[symbol], 0);
    }
    if (wire_2_step(WIRE_2_START, wire_2_symbol("no such name")) != WIRE_2_REJECTED) return 2;
    if (other_step(OTHER_START, OTHER_SYMBOL_HELO) != 1) return 3;

    while (fgets(line, sizeof line, stdin)) {
        unsigned state = WIRE_2_START, good = 0;
        char *at = line;
        while (*at != '\n') {
            state = wire_2_step(state, (unsigned)strtoul(at, &at, 10));
            good += state != WIRE_2_REJECTED;
        }
        printf("%u %d\n", good, wire_2_accepts(state));
    }
    return 0;
}
