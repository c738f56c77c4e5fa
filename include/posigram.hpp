// Posigram for C++17: owning types over the C library. docs/cpp.md shows its use.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef POSIGRAM_HPP
#define POSIGRAM_HPP

#include "posigram/denis.hpp"
#include "posigram/grammar.hpp"
#include "posigram/learner.hpp"
#include "posigram/live.hpp"
#include "posigram/model.hpp"
#include "posigram/scorer.hpp"
#include "posigram/suite.hpp"
#include "posigram/symbols.hpp"
#include "posigram/traffic.hpp"
#include "posigram/watcher.hpp"

#endif
