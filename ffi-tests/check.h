// Assertions for the C and C++ tests. A failure names its line and ends the program.
#ifndef POSIGRAM_TESTS_CHECK_H
#define POSIGRAM_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "posigram.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// The condition must hold.
#define CHECK(condition) check_that(!!(condition), #condition, "is false", __FILE__, __LINE__)

// The call must return this status.
#define EXPECT(status, call) check_status(status, call, #call, __FILE__, __LINE__)

// The call must succeed.
#define OK(call) EXPECT(POSIGRAM_OK, call)

static inline void check_that(int holds, const char *code, const char *found, const char *file,
                              int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, code, found);
    exit(1);
  }
}

static inline void check_status(PosigramStatus expected, PosigramStatus status, const char *code,
                                const char *file, int line) {
  check_that(status == expected, code, posigram_status_message(status), file, line);
}

#endif
