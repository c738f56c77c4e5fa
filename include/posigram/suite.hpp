// Conformance suites. Include posigram.hpp.
#ifndef POSIGRAM_SUITE_HPP
#define POSIGRAM_SUITE_HPP

#include "model.hpp"

namespace posigram {

// A trace to try on an implementation. PosigramTest says what it means for a Mealy machine.
struct Test {
  Word trace;
  bool is_good;
};

// The tests that tell a model from every other machine of up to so many more states.
class Suite {
 public:
  static Result<Suite> create(const Model &model, uint8_t extra_states = 0) {
    size_t size = 0;
    if (Status status = posigram_suite_memory(model.c(), extra_states, &size)) return status;
    detail::Handle<PosigramSuite> handle(size);
    Status status =
        posigram_suite_create(handle.data(), size, model.c(), extra_states, &handle.pointer);
    if (status != POSIGRAM_OK) return status;
    return Suite(model, std::move(handle));
  }

  Result<PosigramSuiteSize> size() const {
    auto report = detail::sized<PosigramSuiteSize>();
    if (Status status = posigram_suite_size(handle_, &report)) return status;
    return report;
  }

  // The next test, or nothing after the last.
  Result<std::optional<Test>> next() {
    PosigramTest test;
    bool found;
    if (Status status = posigram_suite_next(handle_, &test, &found)) return status;
    if (!found) return std::optional<Test>();
    return Test{Word(test.symbols, test.symbols + test.length), test.is_good};
  }

  PosigramSuite *c() { return handle_; }

 private:
  Suite(const Model &model, detail::Handle<PosigramSuite> handle)
      : model_(model), handle_(std::move(handle)) {}

  Model model_;
  detail::Handle<PosigramSuite> handle_;
};

}  // namespace posigram

#endif
