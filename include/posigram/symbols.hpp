// The names of symbols. Include posigram.hpp.
#ifndef POSIGRAM_SYMBOLS_HPP
#define POSIGRAM_SYMBOLS_HPP

#include "base.hpp"

namespace posigram {

// Numbers names from 0, in the order of their first appearance, in a block that it owns.
class Symbols {
 public:
  // A name takes its own bytes and eight more.
  static Result<Symbols> create(size_t bytes = 1 << 20) {
    return detail::create<Symbols>(bytes, posigram_symbols_create);
  }

  explicit Symbols(detail::Handle<PosigramSymbols> handle) : handle_(std::move(handle)) {}

  // The symbol of a name, which gets the next number if it is new.
  Result<Symbol> intern(std::string_view name) {
    Symbol symbol = 0;
    Status status = posigram_symbols_intern(handle_, name.data(), name.size(), &symbol);
    return status == POSIGRAM_OK ? Result<Symbol>(symbol) : Result<Symbol>(status);
  }

  // The same for each of a range of names.
  template <class Names = std::initializer_list<std::string_view>>
  Result<Word> word(const Names &names) {
    Word word;
    for (std::string_view name : names) {
      Result<Symbol> symbol = intern(name);
      if (!symbol.ok()) return symbol.status();
      word.push_back(symbol.value());
    }
    return word;
  }

  // The symbol of a name, or POSIGRAM_UNKNOWN_SYMBOL.
  Symbol find(std::string_view name) const {
    Symbol symbol = POSIGRAM_UNKNOWN_SYMBOL;
    posigram_symbols_find(handle_, name.data(), name.size(), &symbol);
    return symbol;
  }

  const PosigramSymbols *c() const { return handle_; }
  PosigramSymbols *c() { return handle_; }

 private:
  detail::Handle<PosigramSymbols> handle_;
};

}  // namespace posigram

#endif
