// Learns from one file of traces in 8 KiB, saves the model, and checks another file against it.
//
//     c++ -std=c++17 watch.cpp $(pkg-config --cflags --libs posigram) -o watch
//     ./watch GOOD NEW MODEL.dfa
#include <fstream>
#include <iostream>
#include <posigram.hpp>
#include <sstream>

static std::vector<std::string> names;

static std::vector<posigram::Word> read_traces(const std::string &path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<posigram::Word> traces;
  for (std::string line, name; std::getline(file, line);) {
    posigram::Word &trace = traces.emplace_back();
    for (std::istringstream words(line); words >> name;) {
      trace.push_back(std::find(names.begin(), names.end(), name) - names.begin());
      if (trace.back() == names.size()) names.push_back(name);
    }
  }
  return traces;
}

int main(int count, char **arguments) try {
  if (count != 4) throw std::runtime_error("usage: watch GOOD NEW MODEL.dfa");

  auto learner = posigram::Learner::create(8 * 1024).value();
  for (const auto &trace : read_traces(arguments[1])) learner.feed(trace).value();
  const auto model = learner.model().value();

  posigram::Monitor monitor(model);
  int line = 0;
  for (const auto &trace : read_traces(arguments[2])) {
    size_t right = 0;
    while (right < trace.size() && monitor.push(trace[right])) right++;
    if (line++; !monitor.end()) {
      std::cout << "line " << line << " goes wrong at position " << right + 1 << "\n";
    }
  }

  const auto bytes = model.save(names).value();
  std::ofstream saved(arguments[3], std::ios::binary);
  if (!(saved << std::string(bytes.begin(), bytes.end()) << std::flush)) {
    throw std::runtime_error("cannot save");
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << "\n";
  return 2;
}
