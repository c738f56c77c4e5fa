// Results, traces, and the conventions of calling the C library. Include posigram.hpp.
#ifndef POSIGRAM_BASE_HPP
#define POSIGRAM_BASE_HPP

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "../posigram.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define POSIGRAM_EXCEPTIONS 1
#endif

namespace posigram {

using Edge = PosigramEdge;
using Rule = PosigramRule;
using State = PosigramState;
using Status = PosigramStatus;
using Symbol = PosigramSymbol;
using Transition = PosigramTransition;
using Bytes = std::vector<unsigned char>;
using Word = std::vector<Symbol>;

// What Result::value throws.
struct Error : std::runtime_error {
  explicit Error(Status why) : std::runtime_error(posigram_status_message(why)), status(why) {}
  Status status;
};

// A value, or the status that says why there is none.
template <class T = std::monostate>
class [[nodiscard]] Result {
 public:
  template <class U = T,
            class = std::enable_if_t<std::is_convertible_v<U, T> && !std::is_same_v<U, Status>>>
  Result(U value) : value_(std::in_place, std::move(value)) {}
  Result(Status status) : status_(status) {
    if constexpr (std::is_same_v<T, std::monostate>) {
      if (status == POSIGRAM_OK) value_.emplace();
    }
  }

  bool ok() const { return value_.has_value(); }
  Status status() const { return status_; }
  const char *message() const { return posigram_status_message(status_); }

  // The value. If there is none it throws an Error or, with exceptions off, aborts.
  T &value() & {
#ifdef POSIGRAM_EXCEPTIONS
    if (!ok()) throw Error(status_);
#endif
    if (!ok()) std::abort();
    return *value_;
  }
  T value() && { return std::move(value()); }

 private:
  std::optional<T> value_;
  Status status_ = POSIGRAM_OK;
};

// A parameter that takes any range of integers, characters or enumerators as symbols. It borrows
// from a Word, and copies anything else.
class Trace {
 public:
  Trace(const Word &word) : borrowed_(&word) {}
  Trace() = default;
  template <class Item>
  Trace(std::initializer_list<Item> symbols) { copy(symbols); }
  Trace(const char *text) { copy(std::string_view(text)); }
  template <class Range, class = decltype(std::begin(std::declval<Range &>()))>
  Trace(const Range &symbols) { copy(symbols); }

  const Symbol *data() const { return word().data(); }
  size_t size() const { return word().size(); }

 private:
  const Word &word() const { return borrowed_ ? *borrowed_ : copy_; }
  static uint64_t number(char item) { return static_cast<unsigned char>(item); }
  template <class Item>
  static uint64_t number(Item item) { return static_cast<uint64_t>(item); }

  // A number out of range stays out of range, for the library to refuse.
  template <class Range>
  void copy(const Range &symbols) {
    for (auto item : symbols) {
      copy_.push_back(static_cast<Symbol>(std::min<uint64_t>(number(item), UINT16_MAX)));
    }
  }

  const Word *borrowed_ = nullptr;
  Word copy_;
};

namespace detail {

// A block of memory. If the heap has none, it is null and the library says so.
struct Block {
  explicit Block(size_t bytes) : memory(std::calloc(bytes ? bytes : 1, 1), std::free), size(bytes) {}
  void *data() const { return memory.get(); }
  std::unique_ptr<void, void (*)(void *)> memory;
  size_t size;
};

// A C handle with its block. It is null after a move.
template <class T>
struct Handle : Block {
  using Block::Block;
  operator T *() const { return data() ? pointer : nullptr; }
  T *pointer = nullptr;
};

// An Owner of the handle that `make(memory, size, arguments..., &handle)` makes.
template <class Owner, class Make, class... Arguments>
Result<Owner> create(size_t bytes, Make make, Arguments... arguments) {
  Handle<std::remove_pointer_t<decltype(std::declval<Owner>().c())>> handle(bytes);
  if (Status status = make(handle.data(), bytes, arguments..., &handle.pointer)) return status;
  return Owner(std::move(handle));
}

// The result that a function writes through its last parameter.
template <class T, class Call, class... Arguments>
Result<T> ask(Call call, Arguments... arguments) {
  T result{};
  if (Status status = call(arguments..., &result)) return status;
  return result;
}

// The items that a function ending in `buffer, capacity, count` delivers.
template <class T, class Call>
Result<std::vector<T>> fetch(Call call) {
  size_t count = 0;
  Status status = call(nullptr, 0, &count);
  std::vector<T> items(count);
  if (status == POSIGRAM_BUFFER_TOO_SMALL) status = call(items.data(), count, &count);
  if (status != POSIGRAM_OK) return status;
  return items;
}

// Runs `work` in a block, and again in one of the size that it asks for, up to 1 GiB.
template <class Work>
auto grow(Work work) {
  for (size_t size = 1024;;) {
    const Block block(size);
    auto result = work(block);
    if (result.status() != POSIGRAM_BLOCK_TOO_SMALL) return result;
    const size_t needed = posigram_block_needed(block.data(), size);
    size = needed > size ? needed : 2 * size;
    if (size > size_t{1} << 30) return result;
  }
}

// Words from a generator of either kind.
template <class Source, class Generator, class Create, class Next>
Result<std::vector<Word>> draw(const Source *source, size_t count, uint64_t seed, Create create,
                               Next next) {
  return grow([&](const Block &block) -> Result<std::vector<Word>> {
    Generator *generator = nullptr;
    if (Status status = create(block.data(), block.size, source, seed, &generator)) return status;
    std::vector<Word> words;
    while (words.size() < count) {
      auto word = fetch<Symbol>([&](auto... buffer) { return next(generator, buffer...); });
      if (!word.ok()) return word.status();
      words.push_back(std::move(word).value());
    }
    return words;
  });
}

// All that a function ending in `write, context` writes. It runs twice, first for the size, so that
// nothing is allocated inside the library.
template <class Container, class Call>
Result<Container> gather(Call call) {
  PosigramBuffer buffer{nullptr, 0, 0};
  if (Status status = call(posigram_buffer_write, &buffer)) return status;
  Container bytes(buffer.written, 0);
  buffer = {reinterpret_cast<uint8_t *>(bytes.data()), bytes.size(), 0};
  if (Status status = call(posigram_buffer_write, &buffer)) return status;
  return bytes;
}

// Keeps an exception of a callback on this side of the library.
class Guard {
 public:
  // What `body` returns, or -1 if it throws.
  template <class Body>
  int run(Body body) noexcept {
#ifdef POSIGRAM_EXCEPTIONS
    try {
      return body();
    } catch (...) {
      caught_ = std::current_exception();
      return -1;
    }
#else
    return body();
#endif
  }

  // Call it once the library has returned.
  void rethrow() const {
    if (caught_) std::rethrow_exception(caught_);
  }

 private:
  std::exception_ptr caught_;
};

// Options or a report, with its size set.
template <class T>
T sized(T value = {}) {
  value.size = sizeof value;
  return value;
}

}  // namespace detail

}  // namespace posigram

#endif
