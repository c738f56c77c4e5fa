// Calls a function of the C library with each argument spoiled in turn.
#ifndef POSIGRAM_TESTS_ABUSE_HPP
#define POSIGRAM_TESTS_ABUSE_HPP

#include <cstring>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.h"

// The arguments must make a call that succeeds. That call is made last.
#define ABUSE(function, ...) Abuse(#function, function).with(__VA_ARGS__)

// The same, where the argument at this position may be null.
#define ABUSE_OPTIONAL(position, function, ...) \
  Abuse(#function, function, position).with(__VA_ARGS__)

inline std::set<std::string> abused;

// Whether a T is known only by pointer.
template <class T, class = void>
constexpr bool is_opaque = !std::is_void_v<T> && !std::is_function_v<T>;
template <class T>
constexpr bool is_opaque<T, std::void_t<decltype(sizeof(T))>> = false;

// Whether a T begins with its size.
template <class T, class = void>
constexpr bool is_sized = false;
template <class T>
constexpr bool is_sized<T, std::enable_if_t<std::is_same_v<decltype(T::size), uint32_t>>> = true;

// Whether the library reads a T, and so must notice one that was never set up.
template <class T>
constexpr bool is_checked =
    is_opaque<T> || is_sized<T> || std::is_same_v<T, const PosigramModel> ||
    std::is_same_v<T, const PosigramDenisSet> ||
    std::is_same_v<std::remove_const_t<T>, PosigramMonitor>;

template <class... Parameters>
class Abuse {
 public:
  Abuse(const char *name, PosigramStatus (*function)(Parameters...), size_t optional = SIZE_MAX)
      : name_(name), function_(function), optional_(optional) {}

  void with(Parameters... arguments) {
    good_ = {arguments...};
    spoil_each(std::index_sequence_for<Parameters...>());
    expect(std::apply(function_, good_) == POSIGRAM_OK, "fails with good arguments");
    abused.insert(name_);
  }

 private:
  using Arguments = std::tuple<Parameters...>;
  template <size_t I>
  using Parameter = std::tuple_element_t<I, Arguments>;

  template <size_t... I>
  void spoil_each(std::index_sequence<I...>) {
    (spoil<I>(), ...);
  }

  template <size_t I>
  void spoil() {
    position_ = I;
    if constexpr (std::is_pointer_v<Parameter<I>>) {
      using T = std::remove_pointer_t<Parameter<I>>;
      bool is_optional = I == optional_ || std::is_same_v<T, const PosigramModelDetails>;
      if (!is_optional) expect(call<I>(nullptr) == POSIGRAM_NULL_POINTER, "takes null");
      if constexpr (!std::is_function_v<T>) {
        misalign<I, T>();
        if constexpr (is_checked<T>) leave_uninitialised<I>();
        if constexpr (I + 1 < sizeof...(Parameters) && !is_opaque<T> && !is_checked<T>) {
          if constexpr (std::is_same_v<Parameter<I + 1>, size_t>) resize<I, T>();
        }
      }
    }
  }

  // Bytes may lie at any address. Anything else, a block included, may not.
  template <size_t I, class T>
  void misalign() {
    bool is_bytes = std::is_same_v<T, const void> || std::is_same_v<T, const uint8_t> ||
                    std::is_same_v<T, const char> || std::is_same_v<T, bool> ||
                    (std::is_same_v<T, void> && !takes_a_block());
    auto odd = reinterpret_cast<Parameter<I>>(reinterpret_cast<uintptr_t>(std::get<I>(good_)) + 1);
    if (!is_bytes) expect(call<I>(odd) == POSIGRAM_MISALIGNED, "takes a misaligned pointer");
  }

  template <size_t I>
  void leave_uninitialised() {
    if (name_.find("monitor_init") != std::string::npos && I == 0) return;
    for (int byte : {0x00, 0xA5, 0xFF}) {
      uint64_t rubbish[128];
      std::memset(rubbish, byte, sizeof rubbish);
      PosigramStatus status = call<I>(reinterpret_cast<Parameter<I>>(rubbish));
      expect(status == POSIGRAM_BAD_HANDLE || status == POSIGRAM_BAD_SIZE, "takes rubbish");
    }
  }

  // Tries shorter copies of an array or a block, on the heap so that Valgrind sees any overrun.
  template <size_t I, class T>
  void resize() {
    using Item = std::conditional_t<std::is_void_v<T>, char, std::remove_const_t<T>>;
    if (std::is_same_v<Item, PosigramGrammar>) return;
    size_t full = std::get<I + 1>(good_);
    for (size_t count = 1; count < full; count += 1 + count / 8) {
      std::vector<Item> items(count);
      std::memcpy(items.data(), std::get<I>(good_), count * sizeof(Item));
      Arguments spoiled = good_;
      std::tie(std::get<I>(spoiled), std::get<I + 1>(spoiled)) = std::pair(items.data(), count);
      PosigramStatus status = std::apply(function_, spoiled);
      if (count == 1 && std::is_void_v<T>) expect(status != POSIGRAM_OK, "makes do with one byte");
    }
    if (!std::is_void_v<T>) expect(call<I + 1>(SIZE_MAX) != POSIGRAM_OK, "takes any length");
  }

  bool takes_a_block() const {
    bool ends_in_context = name_.find("_write_") != std::string::npos ||
                           name_.find("_changes") != std::string::npos;
    if (ends_in_context) return position_ + 1 < sizeof...(Parameters);
    const auto lacks = [&](const char *word) { return name_.find(word) == std::string::npos; };
    return lacks("_save") && lacks("_run") && lacks("_finish");
  }

  template <size_t I>
  PosigramStatus call(Parameter<I> bad) const {
    Arguments spoiled = good_;
    std::get<I>(spoiled) = bad;
    return std::apply(function_, spoiled);
  }

  void expect(bool holds, const char *fault) const {
    check_that(holds, name_.c_str(), fault, "argument", static_cast<int>(position_));
  }

  std::string name_;
  PosigramStatus (*function_)(Parameters...);
  size_t optional_, position_ = 0;
  Arguments good_;
};

#endif
