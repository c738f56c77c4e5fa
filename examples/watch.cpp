// Learns from one file of traces in 8 KiB, checks another file against the model, and saves it in
// the format of each extension.
//
//     c++ -std=c++17 watch.cpp $(pkg-config --cflags --libs posigram) -o watch
//     ./watch GOOD NEW model.dfa model.dot
#include <fstream>
#include <iostream>
#include <posigram.hpp>
#include <sstream>

using Names = std::vector<std::string>;

static std::vector<Names> read_traces(const std::string &path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Names> traces;
  for (std::string line, name; std::getline(file, line);) {
    Names &trace = traces.emplace_back();
    for (std::istringstream words(line); words >> name;) trace.push_back(name);
  }
  return traces;
}

static std::string render(const posigram::Model &model, const std::string &extension) {
  if (extension == "json") return model.to_json().value();
  if (extension == "dot") return model.to_dot().value();
  if (extension == "att") return model.to_att().value();
  if (extension == "syms") return model.to_att_symbols().value();
  if (extension == "mmd") return model.to_mermaid().value();
  if (extension == "h") return model.to_header().value();
  if (extension != "dfa") throw std::runtime_error("unknown extension");
  const auto bytes = model.save().value();
  return {bytes.begin(), bytes.end()};
}

int main(int count, char **arguments) try {
  if (count < 3) throw std::runtime_error("usage: watch GOOD NEW OUT...");

  auto learner = posigram::Learner::create(8 * 1024).value();
  auto symbols = posigram::Symbols::create().value();
  for (const Names &names : read_traces(arguments[1])) {
    learner.feed(symbols.word(names).value()).value();
  }
  const auto model = learner.model(symbols).value();

  posigram::Monitor monitor(model);
  int line = 0;
  for (const Names &names : read_traces(arguments[2])) {
    size_t right = 0;
    while (right < names.size() && monitor.push(symbols.find(names[right]))) right++;
    if (line++; !monitor.end()) {
      std::cout << "line " << line << " goes wrong at position " << right + 1 << "\n";
    }
  }

  for (const std::string &path : Names(arguments + 3, arguments + count)) {
    const std::string text = render(model, path.substr(path.rfind('.') + 1));
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) {
      throw std::runtime_error("cannot write " + path);
    }
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << "\n";
  return 2;
}
