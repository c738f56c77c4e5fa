// A conformance suite, through the C++ wrapper and so through each function of C.
#include <posigram.hpp>

#include "check.h"

using namespace posigram;

int main() {
  // 0, any number of 1, and then 2.
  const Model model = Model::build({0, 0, 1}, {{0, 0, 1}, {1, 1, 1}, {1, 2, 2}}).value();
  const Model loopless = Model::build({0, 0, 1}, {{0, 0, 1}, {1, 2, 2}}).value();

  Suite suite = Suite::create(model, 1).value();
  PosigramSuiteSize size = suite.size().value();
  CHECK(size.states == 4);
  int failures = 0;
  while (const std::optional<Test> test = suite.next().value()) {
    CHECK(model.accepts(test->trace) == test->is_good);
    failures += loopless.accepts(test->trace) != test->is_good;
    size.tests--;
    size.symbols -= test->trace.size();
  }
  CHECK(failures > 0 && size.tests == 0 && size.symbols == 0);

  Suite huge = Suite::create(model, 30).value();
  CHECK(huge.size().value().symbols > POSIGRAM_MAX_SUITE_SYMBOLS);
  CHECK(huge.next().status() == POSIGRAM_SUITE_TOO_LARGE);
  return 0;
}
