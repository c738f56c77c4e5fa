// Posigram: learn the state machine behind good traces, in memory that you lend.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Status.    A call that can fail returns a PosigramStatus, and its results through pointers.
//            After a failure, whatever it was called on is still usable.
// Pointers.  A null or misaligned pointer gives a status. Any other pointer must lead to as much
//            memory as its type or its length says. An array of length zero may be null.
// Blocks.    `memory, size` is a block of that many bytes, aligned to four, with any contents.
//            A handle lives in its block. Keep the block in place and leave it alone while the
//            handle is in use; there is nothing to destroy. Nothing else is ever allocated.
//            After POSIGRAM_BLOCK_TOO_SMALL, posigram_block_needed gives the size to try.
// Buffers.   With `buffer, capacity, count`, the count is set even if the items do not fit. The
//            status is then POSIGRAM_BUFFER_TOO_SMALL. So NULL and 0 ask for the size.
// Structs.   If the first field is `size`, set it to the sizeof the struct, and zero the options
//            that you do not use. Later releases add fields at the end only.
// Threads.   There are no globals. Use a handle or a monitor from one thread or interrupt at a
//            time. Any number of them can read one model.
// Callbacks. They must return: no longjmp, no exception. They must not change what the call reads.

#ifndef POSIGRAM_H
#define POSIGRAM_H

// Generated from src/ffi by scripts/header.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The highest symbol. The two values above it are reserved.
#define POSIGRAM_MAX_SYMBOL 65533

// The most states that a model can have.
#define POSIGRAM_MAX_STATES 65535

// The most edges that a model can have.
#define POSIGRAM_MAX_EDGES 100000000

// The most edges that the default learner holds, counting one for each accepting state.
#define POSIGRAM_MAX_LEARNED_EDGES 1000000

// The most bytes of a block that the default learner uses.
#define POSIGRAM_MAX_LEARNER_BYTES 2000000000

// The longest name of a symbol in a saved model, in bytes of UTF-8.
#define POSIGRAM_MAX_NAME_BYTES 65535

// The most symbols in all the tests of a conformance suite.
#define POSIGRAM_MAX_SUITE_SYMBOLS 100000000

// The bytes at the head of a learner's block that are set aside for its C handle.
//
// Rust sets them aside too, so that one block size gives one model in every language and on
// every target.
#define POSIGRAM_HANDLE_BYTES 512

// The version of the header: major × 1,000,000 + minor × 1,000 + patch.
#define POSIGRAM_VERSION 2000

// What stands for a name that is not known. Every model rejects it.
#define POSIGRAM_UNKNOWN_SYMBOL 65534

// A trace is a whole session, from its start to its end.
#define POSIGRAM_MODE_SESSIONS 1

// A trace begins at the start, and may stop anywhere.
#define POSIGRAM_MODE_OPEN_ENDED 2

// Traffic has no start and no end.
#define POSIGRAM_MODE_STREAM 3

// Among the symbols of many traces, the end of one.
#define POSIGRAM_END_OF_TRACE 65535

// An edge with a lower count than this rests on thin evidence.
#define POSIGRAM_THIN_COUNT 10

// All traffic is that of one sender.
#define POSIGRAM_SENDERS_ONE 0

// Each symbol is a sender. In a stream that leaves no order to learn, only timing and payloads.
#define POSIGRAM_SENDERS_EACH 1

// The bits of a key that are set in `sender_mask` tell its sender.
#define POSIGRAM_SENDERS_MASK 2

// The event `E` of the sender `S` is called `E@S`, or just `E` if the two are the same.
#define POSIGRAM_SENDERS_NAMED 3

// The model has never seen this identifier or symbol.
#define POSIGRAM_ALARM_UNKNOWN 1

// The symbol may not come here.
#define POSIGRAM_ALARM_UNEXPECTED 2

// The trace may not end here.
#define POSIGRAM_ALARM_UNFINISHED 3

// The event came too soon.
#define POSIGRAM_ALARM_TOO_EARLY 4

// The event came too late.
#define POSIGRAM_ALARM_TOO_LATE 5

// A loop has run too many times, or a burst has too many events.
#define POSIGRAM_ALARM_TOO_OFTEN 6

// The burst before this event lacked some of its own.
#define POSIGRAM_ALARM_TOO_SELDOM 7

// An event should have come by now. With no symbol and no state, all traffic is or was silent.
#define POSIGRAM_ALARM_OVERDUE 8

// A symbol that is always there has not come since the traffic began.
#define POSIGRAM_ALARM_MISSING 9

// Its events have fallen a period behind their sender's clock, so one was lost.
#define POSIGRAM_ALARM_LOST 10

// They have run a period ahead of it, so one was added.
#define POSIGRAM_ALARM_EXTRA 11

// Its period has changed.
#define POSIGRAM_ALARM_DRIFTED 12

// It has been coming far faster than ever.
#define POSIGRAM_ALARM_FLOOD 13

// Its payload has a length that it never had.
#define POSIGRAM_ALARM_WRONG_LENGTH 14

// The counter in its payload has not gone on as it should.
#define POSIGRAM_ALARM_WRONG_COUNT 15

// The bits of its payload that run through a cycle have left it.
#define POSIGRAM_ALARM_OUT_OF_CYCLE 16

// The clock has stepped back.
#define POSIGRAM_ALARM_CLOCK 17

// A payload that keeps changing has stood still.
#define POSIGRAM_ALARM_FROZEN 18

// In an alarm: there is no such symbol, or no such state.
#define POSIGRAM_NONE 65535

// It learns. It has no alarms yet, or those of a model that is not finished.
#define POSIGRAM_PHASE_LEARNING 0

// It makes its last model.
#define POSIGRAM_PHASE_FINISHING 1

// It checks everything, and learns no more. Only now does no alarm mean that all is well.
#define POSIGRAM_PHASE_WATCHING 3

// So many events with up to 8 bytes can wait between the halves of a watcher.
#define POSIGRAM_BACKLOG 64

// T counts the prefixes and suffixes of the next word.
#define POSIGRAM_DENIS_PHASE_ONE 1

// T marks the next word in its table.
#define POSIGRAM_DENIS_PHASE_TWO 2

// T has all the words that were planned. More are welcome, and count as in phase two.
#define POSIGRAM_DENIS_DONE 3

// The other modes take turns until one succeeds.
#define POSIGRAM_GRAMMAR_AUTO 0

// Languages with at most one rule for each nonterminal and symbol.
#define POSIGRAM_GRAMMAR_SIMPLE 1

// Languages that would be simple if an end mark followed each word.
#define POSIGRAM_GRAMMAR_TERMINATED 2

// Languages with a unique-path grammar, which may be non-deterministic.
#define POSIGRAM_GRAMMAR_GENERAL 3

// How a call ended. A number keeps its meaning in every release.
enum PosigramStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Success.
  POSIGRAM_OK = 0,
  // The model rejects the trace.
  POSIGRAM_REJECTED = 1,
  // A pointer is null.
  POSIGRAM_NULL_POINTER = 2,
  // A pointer is misaligned.
  POSIGRAM_MISALIGNED = 3,
  // The handle is uninitialised, has been moved, or is of another type.
  POSIGRAM_BAD_HANDLE = 4,
  // A length, or the size field of a struct, is impossible.
  POSIGRAM_BAD_SIZE = 5,
  // The output buffer is too small.
  POSIGRAM_BUFFER_TOO_SMALL = 6,
  // The block of memory is too small.
  POSIGRAM_BLOCK_TOO_SMALL = 7,
  // The automaton does not fit in the block of memory.
  POSIGRAM_AUTOMATON_DOES_NOT_FIT = 8,
  // A symbol is out of range.
  POSIGRAM_SYMBOL_OUT_OF_RANGE = 9,
  // A state is out of range.
  POSIGRAM_STATE_OUT_OF_RANGE = 10,
  // The automaton has more states than allowed.
  POSIGRAM_TOO_MANY_STATES = 11,
  // The automaton has more edges than allowed.
  POSIGRAM_TOO_MANY_EDGES = 12,
  // A state has two edges with the same symbol.
  POSIGRAM_REPEATED_EDGE = 13,
  // A word is longer than there is room for.
  POSIGRAM_WORD_TOO_LONG = 14,
  // The name of a symbol is too long.
  POSIGRAM_NAME_TOO_LONG = 15,
  // The model accepts no word.
  POSIGRAM_EMPTY_LANGUAGE = 16,
  // Work is pending, or another call is under way.
  POSIGRAM_BUSY = 17,
  // A setting is out of range.
  POSIGRAM_INVALID_SETTING = 18,
  // The call is not allowed at this point.
  POSIGRAM_WRONG_ORDER = 19,
  // The same trace is labelled both good and bad.
  POSIGRAM_CONFLICTING_LABELS = 20,
  // The write callback failed.
  POSIGRAM_WRITE_FAILED = 21,
  // The data is not in the expected Posigram format.
  POSIGRAM_BAD_MAGIC = 22,
  // The data is in a format version that this release cannot read.
  POSIGRAM_UNSUPPORTED_VERSION = 23,
  // The data is damaged: its checksum is wrong.
  POSIGRAM_BAD_CHECKSUM = 24,
  // The data is cut off.
  POSIGRAM_TRUNCATED = 25,
  // The data is malformed.
  POSIGRAM_MALFORMED = 26,
  // The examples are not a positive teaching set.
  POSIGRAM_NO_TEACHING_SET = 27,
  // The hypothesis rejects words that were drawn.
  POSIGRAM_REJECTS_DRAWN_WORDS = 28,
  // The budget of queries, rounds or steps is spent.
  POSIGRAM_BUDGET_SPENT = 29,
  // The sample does not cover the grammar.
  POSIGRAM_INCOMPLETE_SAMPLE = 30,
  // The teacher failed to answer.
  POSIGRAM_TEACHER_FAILED = 31,
  // The teacher contradicts itself.
  POSIGRAM_TEACHER_CONTRADICTS = 32,
  // No grammar with at most one rule from each block was found.
  POSIGRAM_NO_GRAMMAR_IN_PARTITION = 33,
  // The grammar learner's tables do not fit in the block of memory.
  POSIGRAM_TABLES_DO_NOT_FIT = 34,
  // The language has no simple grammar: a member starts with a shorter one.
  POSIGRAM_NOT_SIMPLE = 35,
  // The rules of the grammar are not sorted, or one is repeated.
  POSIGRAM_RULES_OUT_OF_ORDER = 36,
  // The memory to be written holds something that the call reads.
  POSIGRAM_OVERLAP = 37,
  // The same requests have two different responses.
  POSIGRAM_CONFLICTING_RESPONSES = 38,
  // An index inside the library was out of range. This is a bug, or the block was overwritten.
  POSIGRAM_INTERNAL = 39,
  // The name of a symbol is empty, or is not UTF-8.
  POSIGRAM_BAD_NAME = 40,
  // The model has no counts.
  POSIGRAM_NO_COUNTS = 41,
  // The model has no separator, or a symbol's name lacks it.
  POSIGRAM_NOT_MEALY = 42,
  // The picture would have too many arrows, or too much text.
  POSIGRAM_PICTURE_TOO_LARGE = 43,
  // The model lies in the block of a learner that has been fed since.
  POSIGRAM_STALE_MODEL = 44,
  // The table of raw identifiers, or of senders, is full.
  POSIGRAM_TOO_MANY_KEYS = 45,
  // The test suite would have too many symbols.
  POSIGRAM_SUITE_TOO_LARGE = 46,
  // The model is of a stream or by sender, so its traces have no common start to test from.
  POSIGRAM_NO_COMMON_START = 47,
  // The models differ in their mode.
  POSIGRAM_DIFFERENT_MODES = 48,
  // The models do not divide their symbols among senders in the same way.
  POSIGRAM_DIFFERENT_SENDERS = 49,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PosigramStatus PosigramStatus;
#else
typedef int32_t PosigramStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has changed.
enum PosigramChangeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The modes differ.
  POSIGRAM_CHANGE_KIND_MODE = 0,
  // The symbols are not divided among senders in the same way, or only one model has senders.
  POSIGRAM_CHANGE_KIND_SENDERS = 1,
  // Only one model has timing.
  POSIGRAM_CHANGE_KIND_TIMING = 2,
  // Only one has rules for payloads.
  POSIGRAM_CHANGE_KIND_PAYLOADS = 3,
  // Only one has the sender of this symbol.
  POSIGRAM_CHANGE_KIND_SENDER = 4,
  // Only one has this symbol.
  POSIGRAM_CHANGE_KIND_SYMBOL = 5,
  // Only one allows the last symbol of this word.
  POSIGRAM_CHANGE_KIND_EDGE = 6,
  // Only one lets a trace end after this word.
  POSIGRAM_CHANGE_KIND_END = 7,
  // The least time before the last edge of this word.
  POSIGRAM_CHANGE_KIND_LEAST_STEP = 8,
  // The most time before it.
  POSIGRAM_CHANGE_KIND_MOST_STEP = 9,
  // How many times in a row it may be taken.
  POSIGRAM_CHANGE_KIND_LOOPS = 10,
  // The period of this symbol.
  POSIGRAM_CHANGE_KIND_EVERY = 11,
  // The least time between two of its occurrences.
  POSIGRAM_CHANGE_KIND_LEAST_GAP = 12,
  // The most time between them.
  POSIGRAM_CHANGE_KIND_MOST_GAP = 13,
  // The most events in one of its bursts.
  POSIGRAM_CHANGE_KIND_BURST = 14,
  // The longest pause of all traffic.
  POSIGRAM_CHANGE_KIND_PAUSE = 15,
  // The lengths of this symbol's payloads. Bit n of a value allows n bytes.
  POSIGRAM_CHANGE_KIND_LENGTHS = 16,
  // Its counter. A value is 256 times its byte plus its mask, or zero for none.
  POSIGRAM_CHANGE_KIND_COUNTER = 17,
  // Its cycle, with such values.
  POSIGRAM_CHANGE_KIND_CYCLE = 18,
  // How many times in a row its payload may come again unchanged.
  POSIGRAM_CHANGE_KIND_REPEATS = 19,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PosigramChangeKind PosigramChangeKind;
#else
typedef int32_t PosigramChangeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The ways in which a set can fail Definition 8.
enum PosigramDenisFlawKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The prefixes `first` and `second` pair with the same suffixes, but not after `letter`.
  POSIGRAM_DENIS_FLAW_KIND_CONFLICT = 1,
  // No pair has the prefix `first`, which is empty or leads to other prefixes.
  POSIGRAM_DENIS_FLAW_KIND_MISSING_PREFIX = 2,
  // No pair has the empty suffix.
  POSIGRAM_DENIS_FLAW_KIND_MISSING_EMPTY_SUFFIX = 3,
  // The prefix `first` and the suffix `second` make a word of the language, but no pair.
  POSIGRAM_DENIS_FLAW_KIND_MISSING_PAIR = 4,
  // The pair of `first` and `second` makes a word outside the language.
  POSIGRAM_DENIS_FLAW_KIND_REJECTED_PAIR = 5,
  // No prefix leads to `state`.
  POSIGRAM_DENIS_FLAW_KIND_MISSING_STATE = 6,
  // The prefixes `first` and `second` lead to different states that no suffix tells apart.
  POSIGRAM_DENIS_FLAW_KIND_UNSEPARATED = 7,
  // No prefix shows the edge for `letter` from the state after the prefix `first`.
  POSIGRAM_DENIS_FLAW_KIND_MISSING_EDGE = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PosigramDenisFlawKind PosigramDenisFlawKind;
#else
typedef int32_t PosigramDenisFlawKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Denis's algorithm T, with room to run algorithm A on its output.
typedef struct PosigramDenis PosigramDenis;

// One who knows a language: its canonical positive teaching set, and seeded examples of it.
typedef struct PosigramDenisTeacher PosigramDenisTeacher;

// Draws words that a model accepts, by a seeded random walk.
typedef struct PosigramGenerator PosigramGenerator;

// Draws seeded words of a grammar.
typedef struct PosigramGrammarGenerator PosigramGrammarGenerator;

// Learns a context-free grammar by asking a teacher.
//
// Its words and its cache of answers outlast a call to learn, so after an error the call can be
// made again. A learned grammar lies in its block, until the next call that adds or learns.
typedef struct PosigramGrammarLearner PosigramGrammarLearner;

// Numbers raw 32-bit identifiers from 0, in the order in which they come.
typedef struct PosigramKeys PosigramKeys;

// The default learner.
typedef struct PosigramLearner PosigramLearner;

// Watches live traffic with a model of any mode, and with its keys, senders and timing. In a stream
// it joins anywhere, and finds its place again after each alarm.
typedef struct PosigramLiveMonitor PosigramLiveMonitor;

// Gives probabilities to traces, by a model's counts. Any number of threads can use one.
typedef struct PosigramScorer PosigramScorer;

// The tests that tell a model from every other machine of up to so many more states.
typedef struct PosigramSuite PosigramSuite;

// Numbers names from 0, in the order of their first appearance, and keeps a copy of each.
typedef struct PosigramSymbols PosigramSymbols;

// Learns a model from events: recordings, gaps, cases, senders, times and payloads.
typedef struct PosigramTraffic PosigramTraffic;

// Learns from live traffic, watches it with the last model while it learns the next, and goes over
// to watching alone when that is good enough. It may also be one half of a watcher that has been split.
// A call while another is under way on the same handle gives `POSIGRAM_BUSY`, and does nothing.
typedef struct PosigramWatcher PosigramWatcher;

// A view of a model, which lies in a learner's block or in the bytes that were loaded.
//
// It can be copied freely, and is good for as long as what it views is. Its fields are private.
typedef struct {
  const uint8_t *anchor;
  size_t extent;
  size_t seal;
} PosigramModel;

// A state of a model. The start state is 0.
typedef uint16_t PosigramState;

// One event of a trace. Symbols are small integers; their names belong to the host.
typedef uint16_t PosigramSymbol;

// A transition out of a state.
typedef struct {
  // The symbol that it reads.
  PosigramSymbol symbol;
  // The state that it leads to.
  PosigramState target;
} PosigramEdge;

// What a model says of a trace.
typedef struct {
  // How many of its symbols are good.
  size_t position;
  // The state that those lead to.
  PosigramState state;
  // Whether the model accepts it.
  bool accepted;
} PosigramVerdict;

// An edge, with the state that it leaves.
typedef struct {
  // The state that it leaves.
  PosigramState source;
  // The symbol that it reads.
  PosigramSymbol symbol;
  // The state that it leads to.
  PosigramState target;
} PosigramTransition;

// The result of a comparison.
typedef struct {
  // Whether there is a word on which the models differ.
  bool found;
  // Whether it is the first model that accepts the word. The word is in the symbols of the one
  // that does.
  bool first_accepts;
  // The first of the shortest such words. It lies in the memory that the comparison was given.
  const PosigramSymbol *word;
  // Its length.
  size_t length;
} PosigramDifference;

// A name, in UTF-8. It is not terminated.
typedef struct {
  // Its first byte.
  const char *text;
  // How many bytes it has.
  size_t length;
} PosigramName;

// What a Mealy machine does on a request.
typedef struct {
  // What it answers. The text lies among the model's names.
  PosigramName text;
  // The symbol of the request with this response.
  PosigramSymbol symbol;
  // The state that it goes to.
  PosigramState target;
} PosigramResponse;

// One difference between two models.
typedef struct {
  // What has changed.
  PosigramChangeKind kind;
  // Whether it is of something that only the second model has. The word is then in that model's
  // symbols, and otherwise in those of the first.
  bool is_added;
  // The symbol or the shortest word that it is about, if any. It lasts until the callback returns.
  const PosigramSymbol *word;
  // Its length.
  size_t length;
  // A limit in the first model and in the second. Times are in nanoseconds, and `UINT64_MAX` is none.
  uint64_t values[2];
} PosigramChange;

// Takes the next change. It returns zero, or anything else to stop.
typedef int (*PosigramTellChange)(void *context, const PosigramChange *change);

// What a model knows of itself.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // One of `POSIGRAM_MODE_*`.
  uint32_t mode;
  // 1 if it knows how often its edges were taken.
  uint32_t has_counts;
  // 1 if its symbols have names.
  uint32_t has_names;
  // An estimate of the chance that it rejects the next good trace, or -1 if there is none.
  float rejection_chance;
  // 1 if that chance is for the next event instead.
  uint32_t is_per_event;
  // How many states it has.
  size_t states;
  // How many edges it has.
  size_t edges;
  // How many symbols have a name or, if none has, one more than the highest on an edge.
  size_t symbols;
  // How many edges have a count below `POSIGRAM_THIN_COUNT`.
  size_t thin_edges;
  // What stands between request and response. It is empty unless this is a Mealy machine.
  PosigramName separator;
  // How many senders have a machine of their own, or zero.
  uint32_t senders;
  // The nanoseconds in a tick of its timing, or zero if it has none.
  uint32_t tick_nanos;
} PosigramModelInfo;

// The limits on the time between two occurrences of a symbol in a stream.
typedef struct {
  // The least time since it last occurred.
  uint32_t least;
  // The most time since it last occurred.
  uint32_t most;
  // If it comes in bursts, a longer time than this begins a new one.
  uint32_t pause;
  // Bit n says that a burst may have n + 1 events. It is zero if there are no bursts.
  uint32_t bursts;
} PosigramPeriod;

// The limits on a symbol of a stream over many of its occurrences.
typedef struct {
  // Its period if it is sent by a clock, and otherwise zero.
  uint32_t every;
  // How far its mean period may be from that.
  uint32_t drift;
  // How many events in a row may be half a period late, or early, by the sender's own clock.
  // Jitter passes, while a lost or an extra event shifts all that follow.
  uint32_t slip;
  // `SENT_ON_CHANGE` or `PERHAPS_ON_CHANGE` if `Period::least` does not hold when
  // its payload has just changed. Otherwise it is the highest value.
  uint32_t least_on_change;
  // The least that the mean of its latest gaps may be. Below that, it is a flood.
  uint32_t flood;
  // 1 if it must come within twice `Period::most` of the start of the traffic, and otherwise 0.
  uint32_t is_required;
} PosigramRhythm;
// It has been seen to come early when its payload changed.
#define POSIGRAM_RHYTHM_SENT_ON_CHANGE 0
// It is slow, and its payload has hardly changed, so it may do that too.
#define POSIGRAM_RHYTHM_PERHAPS_ON_CHANGE 1

// Neighbouring bits of one byte that count: a rolling counter, the index of a multiplexed message,
// or that of a piece of a long one.
//
// Its *count* is the number in those bits or, if it runs down, how far that is below the highest.
typedef struct {
  // Which byte it is in, from 0.
  uint8_t byte;
  // Its bits.
  uint8_t mask;
  // 1 if it runs down, and otherwise 0.
  uint8_t is_down;
  // What each event adds to the count, which wraps around with its bits.
  uint8_t step;
  // The highest count.
  uint8_t top;
  // The count at which it starts again.
  uint8_t first;
  // The lowest count after which it may start again.
  uint8_t end;
  // How many counts it may skip, for a sender whose events do not all arrive.
  uint8_t skips;
} PosigramCounter;

// Bits of one byte that run through the same few values again and again, as a multiplexer or a bit
// that shows a sender to be alive does.
typedef struct {
  // Which byte it is in, from 0.
  uint8_t byte;
  // Its bits.
  uint8_t mask;
  // How many values there are, from 2 to 8.
  uint8_t length;
  // The byte in each event of a round, with the other bits zero.
  uint8_t values[8];
} PosigramCycle;

// The rules for the payloads of one symbol.
typedef struct {
  // Bit n of these little-endian bytes says that it may have n bytes. Bit 63 stands for longer
  // ones too.
  uint8_t lengths[8];
  // A field that counts, unless its mask is zero.
  PosigramCounter counter;
  // A field that repeats a few values, unless its mask is zero.
  PosigramCycle cycle;
  // How many times in a row it may come again unchanged, or zero for no limit. That is for a sender
  // which shows that it is alive, but not regularly enough for a counter or a cycle.
  uint8_t repeats;
} PosigramPayload;
// The most bytes of a payload in which fields are looked for.
#define POSIGRAM_PAYLOAD_MOST_BYTES 64

// What a model knows of one symbol. Where it sets no limit, the least is zero and the most is
// `UINT32_MAX`. Times are in its ticks.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // 1 if the model has raw identifiers.
  uint32_t has_key;
  // That of this symbol.
  uint32_t key;
  // The number of its sender, from 0.
  uint32_t sender;
  // The time between two of its occurrences in a stream.
  PosigramPeriod period;
  // The limits over many of them.
  PosigramRhythm rhythm;
  // The lengths and fields of its payloads.
  PosigramPayload payload;
} PosigramSymbolInfo;

// What to add to a model as it is written or copied. Zeroes, or a null pointer for the whole,
// keep what the model has.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // One of `POSIGRAM_MODE_*`.
  uint32_t mode;
  // The names of the symbols, as a table.
  const PosigramSymbols *symbols;
  // Or as an array, for symbol 0, 1 and so on. There must be enough for every edge.
  const PosigramName *names;
  // The length of that array.
  size_t name_count;
  // The passages over each edge, by state and then by symbol, and then the ends in each state.
  const uint32_t *counts;
  // The length of that array.
  size_t counts_length;
  // Makes it a Mealy machine, with this string between request and response in each name.
  const char *separator;
  // The raw identifiers of the symbols.
  const PosigramKeys *keys;
} PosigramModelDetails;

// Follows one trace after another through a model. Its fields are private.
//
// Once a trace has gone wrong the monitor stays where it did, and rejects the rest of it.
typedef struct {
  PosigramModel model;
  uint16_t place[2];
  const PosigramState *targets;
  size_t cells;
  size_t states;
  size_t seal;
} PosigramMonitor;

// What a model makes of a trace.
typedef struct {
  // The natural logarithm of its probability. It is finite, also for a rejected trace.
  double log_probability;
  // Whether the model accepts it.
  bool accepted;
} PosigramScore;

// How far a trace has come. All zero bits is the start of a trace. All one bits is anywhere, as
// when a stream is joined.
typedef struct {
  // The state.
  PosigramState state;
  // Private: the latest symbols.
  uint16_t history[5];
} PosigramCursor;

// Something that may come next.
typedef struct {
  // A symbol, or `POSIGRAM_END_OF_TRACE`.
  PosigramSymbol symbol;
  // Its probability.
  float probability;
} PosigramPrediction;

// How large a suite is. For one that is too large, the tests and symbols may be more than this.
typedef struct {
  // Set it to the size of this struct.
  uint32_t size;
  // The most states that an implementation may have, for the suite to find all its faults.
  uint32_t states;
  // The tests.
  uint64_t tests;
  // The symbols in all of them.
  uint64_t symbols;
} PosigramSuiteSize;

// A trace to try on an implementation, from its start.
typedef struct {
  // They lie in the suite's block until its next test. For a Mealy machine, each is a request with
  // the response to expect.
  const PosigramSymbol *symbols;
  // How many there are.
  size_t length;
  // Whether it must be accepted. A bad test of a Mealy machine ends in a request that must get no
  // response, and that last symbol stands only for its request.
  bool is_good;
} PosigramTest;

// Takes the next piece of a file. It returns zero, or anything else to stop.
typedef int (*PosigramWrite)(void *context, const uint8_t *bytes, size_t size);

// What can be chosen. Zeroes, or a null pointer for the whole, give the defaults.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // Unless zero, where a trace stops says nothing, and the model accepts every prefix.
  uint32_t open_ended;
  // About the chance that one test tells a state from itself, from 1e-12 to 0.5. A lower value
  // merges more. Zero means 0.05.
  float risk;
} PosigramLearnerSettings;

// How far to trust a model.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // An estimate of the chance that the model rejects the next good trace.
  float rejection_chance;
  // How many edges have a count below `POSIGRAM_THIN_COUNT`.
  size_t thin_edges;
} PosigramLearnerTrust;

// What a learner has been given, and what it has kept.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // 1 if the automaton outgrew the block, so that states were merged although they differ.
  uint32_t crowded;
  // The good traces that have ended.
  uint64_t traces;
  // The symbols in good traces.
  uint64_t symbols;
  // The traces labelled bad.
  uint64_t bad_traces;
  // The symbols and ends of traces of which at most a count remains. While this is zero, the
  // model accepts every good trace.
  uint64_t forgotten;
  // The bytes of the block that hold evidence or that the latest work needed.
  size_t memory_used;
  // The bytes that `posigram_learner_save` would write.
  size_t snapshot_size;
  // 1 if the bound on the states made the latest model merge states that differ.
  uint32_t bounded;
  // About how many of the forgotten traces the latest model rejects.
  uint32_t lost;
  // One more than the highest symbol that has been given a request, or else zero.
  size_t mealy_symbols;
  // The events and ends that the latest model leaves out as noise.
  uint64_t set_aside;
  // 1 if the latest model is about as long as the labels that it explains, so that it may do little
  // better than chance on other traces.
  uint32_t memorised;
  // 1 if the block has room for the largest automaton that the learner can hold.
  uint32_t at_limits;
} PosigramLearnerStats;

// What is learned, and how much room there is for it. Zeroes, or a null pointer for the whole, give
// the defaults, which learn the order of events in sessions.
//
// For a CAN bus, choose `POSIGRAM_MODE_STREAM`, `POSIGRAM_SENDERS_EACH`, timing and a payload of 8.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // One of `POSIGRAM_MODE_*`.
  uint32_t mode;
  // One of `POSIGRAM_SENDERS_*`. Each sender has a machine of its own.
  uint32_t senders;
  // The mask for `POSIGRAM_SENDERS_MASK`.
  uint32_t sender_mask;
  // Unless zero, it learns limits on times and loops.
  uint32_t timing;
  // The nanoseconds in a tick of the events' times: 1,000.
  uint32_t tick_nanos;
  // In how many bytes of each payload to look for fields, up to 64. That takes a stream of one case.
  uint32_t payload;
  // As in `PosigramLearnerSettings`.
  float risk;
  // The most symbols: 32.
  uint32_t symbols;
  // The bytes in all their names: none.
  uint32_t text;
  // The most senders, if a mask or names tell them apart: 32.
  uint32_t most_senders;
  // The most cases that are open at once: 1.
  uint32_t cases;
  // The most pairs of symbols whose times are measured: 128. Others get no limits.
  uint32_t pairs;
  // The most events that wait for the learner, at least 16: 256. Senders and open cases wait there
  // for their turn.
  uint32_t queue;
  // The bytes in the learner's block: 8 KiB.
  uint32_t learner_bytes;
} PosigramTrafficSettings;

// What traffic has been given.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // How many symbols it has.
  uint32_t symbols;
  // The events of good traffic.
  uint64_t events;
  // The good traces that have ended, or the recordings of a stream that have begun.
  uint64_t traces;
  // How long the recordings of a timed stream are, in ticks, without the pauses of all traffic.
  uint64_t ticks;
  // The events that the learner missed, since it was behind when they were offered.
  uint64_t skipped;
  // The cases that had to make way for others, and went on as after a gap.
  uint64_t evicted;
  // What stands between request and response. It is empty unless it learns a Mealy machine.
  PosigramName separator;
} PosigramTrafficStats;

// A departure from the model. A call that has one gives `POSIGRAM_REJECTED`, and describes it here
// unless the pointer is null.
typedef struct {
  // One of `POSIGRAM_ALARM_*`.
  uint32_t kind;
  // The case that it concerns.
  uint32_t case_id;
  // The raw identifier of `symbol`, or the one that the model does not know.
  uint32_t key;
  // The ticks that passed or, for a loop, a burst, a slip or a payload, the count or the value. It is
  // zero for alarms of order.
  uint32_t found;
  // The nearest value that is allowed.
  uint32_t limit;
  // The symbol that came or is overdue, or `POSIGRAM_NONE` if it is none of the model's.
  PosigramSymbol symbol;
  // The state that the traffic was in. It is `POSIGRAM_NONE` if the monitor could not tell yet, or
  // if the alarm is about a symbol's period.
  PosigramState state;
  // The number of the incident that it opens, from 1. It is zero unless the monitor gathers those.
  uint32_t incident;
} PosigramAlarm;

// The alarms of one fault, once it is over.
typedef struct {
  // That which its first alarm had.
  uint32_t number;
  // The kind of that alarm.
  uint32_t kind;
  // How many alarms it had.
  uint32_t alarms;
  // How many symbols they were about.
  uint32_t subjects;
  // The ticks from its first alarm to its last, or to the end of its silence. Where there are no
  // times, it counts events.
  uint32_t length;
} PosigramIncident;

// What a watcher learns, and what it has room for. Zeroes, or a null pointer, give the defaults.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // One of `POSIGRAM_MODE_*`. By default, the traffic is a stream.
  uint32_t mode;
  // The bits of a key that tell its sender, if each sender is to have its own machine. With all of
  // them a stream has no order to learn, and takes no room for edges, a queue or a learner.
  uint32_t sender_mask;
  // Unless zero, it learns timing too.
  uint32_t timing;
  // The nanoseconds in a tick of the events' times: 1000.
  uint32_t tick_nanos;
  // Learning ends once the model raises an alarm on fewer than one in so many events of a stream,
  // or traces. With zero, it goes on until `posigram_watcher_advance` is called.
  uint32_t one_in;
  // The most keys: 32.
  uint32_t keys;
  // The most senders, if there is a mask: 32.
  uint32_t senders;
  // The most cases that are open at once: 1.
  uint32_t cases;
  // The most edges in a model: 128.
  uint32_t edges;
  // The most events that wait for the learner, from 16 to 65535: 256.
  uint32_t queue;
  // The bytes in the learner's block: 8192.
  uint32_t learner;
  // In how many bytes of each payload to look for counters and cycles, up to 64: none.
  uint32_t payload;
  // Unless zero, it gives only the alarm that opens each incident.
  uint32_t incidents;
} PosigramWatcherSettings;

// How far a watcher has come, and what holds it back. The counts stop at their highest value.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // One of `POSIGRAM_PHASE_*`.
  uint32_t phase;
  // The events that it was given.
  uint32_t events;
  // Those that were not learned from, since learning was behind. The monitor misses none.
  uint32_t skipped;
  // The cases that had to make way for others.
  uint32_t evicted;
  // The models that it has made.
  uint32_t models;
  // The events of a stream, or the traces, that the latest model has watched.
  uint32_t tried;
  // The alarms that the latest model has raised.
  uint32_t alarms;
  // The events whose keys or senders it had no room for. Every model takes those for unknown.
  uint32_t homeless;
  // The models that it had to drop, since they had more edges than there is room for.
  uint32_t dropped;
  // Unless zero, the automaton has outgrown the learner's block, so that the model accepts too much.
  uint32_t is_crowded;
} PosigramWatcherStatus;

// The inputs of Denis's algorithm T. The bound on states and the alphabet are required. A field
// out of range gives `POSIGRAM_INVALID_SETTING`.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // n, a bound on the target's states, from 1 to `POSIGRAM_MAX_STATES`.
  uint32_t max_states;
  // k, the number of letters. They are the symbols from 0 to k - 1.
  uint32_t alphabet;
  // The risk of a wrong answer, at most 1. Zero means 0.05.
  double delta;
  // The constant that sets the threshold. Zero means 1.
  double c3;
  // The constant that sets N2. Zero means 1.
  double c4;
  // The threshold a, at most 1. Zero means the paper's formula.
  double threshold;
  // N1, the draws of phase one, below 2^32 for a learner. Zero means the paper's formula.
  uint64_t phase_one;
  // N2, the draws of phase two. Zero means the paper's formula.
  uint64_t phase_two;
  // Unless zero, a threshold that works is searched for, and a serves only in the formulas.
  uint64_t search;
  // Unless zero, the words that there are in all. The phases share them, and N2 is ignored.
  uint64_t examples;
} PosigramDenisSettings;

// What a run of T costs.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // The threshold a.
  double threshold;
  // N1, the draws of phase one.
  uint64_t phase_one;
  // N2, the draws of phase two.
  uint64_t phase_two;
  // The bytes in which T and A succeed whatever words come, or `SIZE_MAX` if there are more.
  // Most sources need far fewer.
  size_t memory;
} PosigramDenisPlan;

// Draws an example: writes it to `word`, sets `length` and returns 0. Of a word longer than
// `capacity` only the length matters. Any other return value stops the run.
typedef int (*PosigramDenisOracle)(void *context,
                                   PosigramSymbol *word,
                                   size_t capacity,
                                   size_t *length);

// How far T has come.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // `POSIGRAM_DENIS_PHASE_ONE`, `POSIGRAM_DENIS_PHASE_TWO` or `POSIGRAM_DENIS_DONE`.
  uint32_t phase;
  // The words still needed, in both phases together.
  uint64_t remaining;
  // The words taken so far.
  uint64_t drawn;
  // Those of them that were skipped for having more than 2n - 1 symbols.
  uint64_t skipped;
  // The most by which a count of phase one can be too high.
  uint64_t count_error;
  // After `POSIGRAM_BLOCK_TOO_SMALL`, a size of block that would do. Zero until then.
  size_t memory_needed;
  // The draws of phase two that a model is sure to accept.
  uint64_t checked;
  // The threshold a. In a search, the one that gave the latest model or refusal.
  double threshold;
} PosigramDenisProgress;

// A view of a set of (prefix, suffix) pairs, which lies in a block.
//
// It can be copied freely, and is good for as long as the block is. Its fields are private.
typedef struct {
  const uint32_t *tries;
  const uint32_t *table;
  size_t tries_length;
  size_t table_length;
  size_t sizes[3];
  size_t seal;
} PosigramDenisSet;

// Why a set is not a positive teaching set. Fields that the kind does not mention are zero.
typedef struct {
  // What is wrong.
  PosigramDenisFlawKind kind;
  // A word, for `posigram_denis_set_word`.
  uint32_t first;
  // Another.
  uint32_t second;
  // A letter.
  PosigramSymbol letter;
  // A state of the model that the set was checked against.
  PosigramState state;
} PosigramDenisFlaw;

// A pair, spelled out.
typedef struct {
  // The symbols of the prefix.
  const PosigramSymbol *prefix;
  // How many there are.
  size_t prefix_length;
  // The symbols of the suffix.
  const PosigramSymbol *suffix;
  // How many there are.
  size_t suffix_length;
} PosigramDenisPair;

// A pair, as the numbers that `posigram_denis_set_word` spells out.
typedef struct {
  // The prefix.
  uint32_t prefix;
  // The suffix.
  uint32_t suffix;
} PosigramDenisCell;

// The name of a nonterminal.
typedef uint16_t PosigramNonterminal;

// A rule `A -> a`, `A -> a B` or `A -> a B C`.
typedef struct {
  // The nonterminal `A` that the rule rewrites.
  PosigramNonterminal head;
  // The symbol `a` that it starts with.
  PosigramSymbol symbol;
  // The nonterminal `B`, or none.
  PosigramNonterminal first;
  // The nonterminal `C`, or none. There is no `C` without a `B`.
  PosigramNonterminal second;
} PosigramRule;

// A context-free grammar: a view of rules that are sorted by their fields, and distinct.
//
// Read the fields to save it, and fill them to load it. The rules may lie in flash; each call
// checks them.
typedef struct {
  // The rules.
  const PosigramRule *rules;
  // Their number.
  size_t count;
  // Not zero if the language has the empty word, which no rule derives.
  uint8_t empty_word;
} PosigramGrammar;

// Whom the grammar learner asks. Each callback gets `context`, and returns 1 for yes and 0 for
// no. Any other value ends the learning with `POSIGRAM_TEACHER_FAILED`.
//
// What a callback is given is good until it returns. A word that it gives must last until the
// next callback or the end of the learning, and must lie outside the learner's block.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // Anything that the callbacks need.
  void *context;
  // Is the word in the language? It is always required.
  int (*is_member)(void *context, const PosigramSymbol *word, size_t length);
  // Is there a word on which the hypothesis is wrong? If so, it sets `word` and `length`. It is
  // required for `posigram_grammar_learn_exact`.
  int (*counterexample)(void *context,
                        const PosigramGrammar *hypothesis,
                        const PosigramSymbol **word,
                        size_t *length);
  // Sets `word` and `length` to a random member, and returns 1. It is required for
  // `posigram_grammar_learn_pac`.
  int (*draw)(void *context, const PosigramSymbol **word, size_t *length);
  // Are the rules in the same block of a partition? If it is given, the grammar has at most one
  // rule from each block. It should compare nonterminals only with each other or the start.
  int (*same_block)(void *context, const PosigramRule *a, const PosigramRule *b);
} PosigramGrammarTeacher;

// How to learn a grammar. Null, or zero in a field, means the default.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // `POSIGRAM_GRAMMAR_AUTO` or one of the modes after it.
  uint32_t mode;
  // The most membership queries. The default is 1,000,000.
  uint64_t max_queries;
  // The most attempts to build a hypothesis. The default is 2,000.
  uint64_t max_rounds;
  // The most steps of the learner's own work. The default is 2,000,000,000.
  uint64_t max_steps;
  // The share of examples that a grammar tested by sampling may reject, and of its own words
  // that may be invalid. The default is 0.01.
  double epsilon;
  // The chance that it is worse than that. The default is 0.05.
  double delta;
  // Seeds the words that the learner generates for its tests.
  uint64_t seed;
  // Not zero to stop with `POSIGRAM_INCOMPLETE_SAMPLE` rather than add to the sample.
  uint32_t fixed_sample;
  // Never read. It was padding in release 0.1, so it may hold anything; new fields follow it.
  uint32_t unused;
} PosigramGrammarOptions;

// What the last call to learn spent and reached, whether or not it succeeded.
typedef struct {
  // The size of this struct.
  uint32_t size;
  // The mode that ran last.
  uint32_t mode;
  // Membership queries that reached the teacher.
  uint64_t membership_queries;
  // Equivalence queries, or the tests that stood in for them.
  uint64_t equivalence_queries;
  // Random examples that were drawn.
  uint64_t draws;
  // Attempts to build a hypothesis.
  uint64_t rounds;
  // Steps of the learner's own work.
  uint64_t steps;
  // With probability 1 - delta, the grammar rejects at most this share of random examples.
  double epsilon;
  // The least block, in bytes, that would have held everything but the cache.
  size_t peak_bytes;
  // Random words of the grammar that the last test by sampling put to the teacher.
  uint64_t own_words;
  // Words one change away from the grammar's that it compared.
  uint64_t near_misses;
} PosigramGrammarReport;

// Where `posigram_buffer_write` puts a file.
typedef struct {
  // The room for it.
  uint8_t *bytes;
  // How many bytes fit there.
  size_t capacity;
  // How many have been written. Start at zero. It goes on counting past the capacity.
  size_t written;
} PosigramBuffer;

// The nonterminal that derives the language.
#define POSIGRAM_START_NONTERMINAL 0

// Stands in a rule where it has no nonterminal.
#define POSIGRAM_NO_NONTERMINAL 65535

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Right after `POSIGRAM_BLOCK_TOO_SMALL`: the size to try in place of this block. The call has
// left it in the block, so one of under 12 bytes gives zero.
//
// A block for a handle must have had `POSIGRAM_HANDLE_BYTES` to learn of more than that.
size_t posigram_block_needed(const void *memory, size_t size);

// A status in words. The string is static, and never null.
const char *posigram_status_message(int32_t status);

// The version of the library that is linked, in the form of `POSIGRAM_VERSION`.
uint32_t posigram_version(void);

// The number of states. They are numbered from 0, which is the start.
PosigramStatus posigram_model_states(const PosigramModel *model, size_t *states);

// Whether a trace may end in `state`.
PosigramStatus posigram_model_is_accepting(const PosigramModel *model,
                                           PosigramState state,
                                           bool *accepting);

// The edges out of `state`, in symbol order.
PosigramStatus posigram_model_edges(const PosigramModel *model,
                                    PosigramState state,
                                    PosigramEdge *edges,
                                    size_t capacity,
                                    size_t *count);

// Runs a whole trace, as the model's mode and senders say. `POSIGRAM_OK` if the model accepts it, `POSIGRAM_REJECTED` if not.
PosigramStatus posigram_model_accepts(const PosigramModel *model,
                                      const PosigramSymbol *trace,
                                      size_t length);

// Runs many traces, each of which `POSIGRAM_END_OF_TRACE` ends, and gives a verdict on each.
PosigramStatus posigram_model_check_many(const PosigramModel *model,
                                         const PosigramSymbol *symbols,
                                         size_t length,
                                         PosigramVerdict *verdicts,
                                         size_t capacity,
                                         size_t *count);

// The bytes that `posigram_model_build` needs.
size_t posigram_model_build_memory(size_t states, size_t transitions);

// Writes a model in `memory`. `accepting` has an item for each state, not zero if it accepts.
// The transitions must be sorted by source, or the status is `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_model_build(const uint8_t *accepting,
                                    size_t states,
                                    const PosigramTransition *transitions,
                                    size_t count,
                                    void *memory,
                                    size_t size,
                                    PosigramModel *model);

// The bytes that `posigram_model_minimize` needs.
PosigramStatus posigram_model_minimize_memory(const PosigramModel *model, size_t *size);

// Writes the canonical table of a model's language in `memory`: trimmed, minimal, and numbered
// breadth-first. A learned model is canonical already. The result is a bare table:
// `posigram_model_prune` keeps the rest.
PosigramStatus posigram_model_minimize(const PosigramModel *model,
                                       void *memory,
                                       size_t size,
                                       PosigramModel *minimal);

// The least bytes for `posigram_model_compare`. They are enough for both ways, unless a model is of a
// stream or has senders.
PosigramStatus posigram_model_compare_memory(const PosigramModel *first,
                                             const PosigramModel *second,
                                             size_t *size);

// Looks for a word that `first` accepts and `second` does not or, with `both_ways` not zero,
// that exactly one of them accepts. Streams are joined anywhere, and each sender is compared by
// itself. Symbols are matched by name if both have names, else by key, and else by number.
//
// One way alone takes 22 bytes for each pair of states that it meets, and at worst meets all.
PosigramStatus posigram_model_compare(const PosigramModel *first,
                                      const PosigramModel *second,
                                      uint8_t both_ways,
                                      void *memory,
                                      size_t size,
                                      PosigramDifference *difference);

// A `PosigramWrite` whose context is a `PosigramBuffer`. The file is whole if `written` ends up
// no higher than `capacity`.
int posigram_buffer_write(void *buffer, const uint8_t *bytes, size_t size);

// The bytes for a table of `symbols` names that have `text` bytes in all.
size_t posigram_symbols_memory(size_t symbols, size_t text);

// Starts an empty table in `memory`.
PosigramStatus posigram_symbols_create(void *memory, size_t size, PosigramSymbols **symbols);

// The symbol of a name, which gets the next number if it is new. A full table gives
// `POSIGRAM_BLOCK_TOO_SMALL`.
PosigramStatus posigram_symbols_intern(PosigramSymbols *symbols,
                                       const char *name,
                                       size_t length,
                                       PosigramSymbol *symbol);

// The symbol of a name, or `POSIGRAM_UNKNOWN_SYMBOL`.
PosigramStatus posigram_symbols_find(const PosigramSymbols *symbols,
                                     const char *name,
                                     size_t length,
                                     PosigramSymbol *symbol);

// The name of a symbol, which lies in the table's block. Past the last symbol, it gives
// `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
PosigramStatus posigram_symbols_name(const PosigramSymbols *symbols,
                                     PosigramSymbol symbol,
                                     PosigramName *name);

// The symbol that a model has for a name, or `POSIGRAM_UNKNOWN_SYMBOL`. It reads the names in
// turn, so for many names a table is quicker.
PosigramStatus posigram_model_symbol(const PosigramModel *model,
                                     const char *name,
                                     size_t length,
                                     PosigramSymbol *symbol);

// The name that a model has for a symbol. If it has none, `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
PosigramStatus posigram_model_name(const PosigramModel *model,
                                   PosigramSymbol symbol,
                                   PosigramName *name);

// The response of a Mealy machine to a request in `state`. `POSIGRAM_REJECTED` if that request
// was never seen there.
PosigramStatus posigram_model_response(const PosigramModel *model,
                                       PosigramState state,
                                       const char *request,
                                       size_t length,
                                       PosigramResponse *response);

// The least bytes that `posigram_model_changes` needs. They are enough for models that are much alike.
PosigramStatus posigram_model_changes_memory(const PosigramModel *first,
                                             const PosigramModel *second,
                                             size_t *size);

// Tells each change from `first` to `second`: modes, senders, symbols, edges, and limits that have moved
// by more than those from two recordings of one system would. `tell` must not touch `memory`.
//
// If `tell` stops it, the status is `POSIGRAM_WRITE_FAILED`. After `POSIGRAM_BLOCK_TOO_SMALL` the changes
// so far are true but not all, and `posigram_block_needed` gives a larger size to try.
PosigramStatus posigram_model_changes(const PosigramModel *first,
                                      const PosigramModel *second,
                                      void *memory,
                                      size_t size,
                                      PosigramTellChange tell,
                                      void *context);

// Describes a model.
PosigramStatus posigram_model_info(const PosigramModel *model, PosigramModelInfo *info);

// Describes a symbol of a model. One that it lacks gives `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
PosigramStatus posigram_model_symbol_info(const PosigramModel *model,
                                          PosigramSymbol symbol,
                                          PosigramSymbolInfo *info);

// How often the traces read `symbol` in `state`. For `POSIGRAM_END_OF_TRACE`, how many ended
// there. It is zero for a model without counts.
PosigramStatus posigram_model_count(const PosigramModel *model,
                                    PosigramState state,
                                    PosigramSymbol symbol,
                                    uint32_t *count);

// Checks a saved model, and makes a view of it. Nothing is copied, so the bytes may lie in flash,
// at any address, and must outlive the model.
PosigramStatus posigram_model_load(const void *bytes, size_t size, PosigramModel *model);

// The names of symbol 0, 1 and so on in a saved model, if it has any. They point into `bytes`.
PosigramStatus posigram_model_load_names(const void *bytes,
                                         size_t size,
                                         PosigramName *names,
                                         size_t capacity,
                                         size_t *count);

// Saves all of a model as a `.dfa` file. `names` are those of symbol 0, 1 and so on: give enough
// for every edge, or none to keep the model's own.
PosigramStatus posigram_model_save(const PosigramModel *model,
                                   const PosigramName *names,
                                   size_t name_count,
                                   void *buffer,
                                   size_t capacity,
                                   size_t *size);

// The bytes that `posigram_model_copy` needs.
PosigramStatus posigram_model_copy_memory(const PosigramModel *model,
                                          const PosigramModelDetails *details,
                                          size_t *size);

// Copies all of a model into `memory`, with `details`, which may be null. The copy outlives the
// learner and the names that it came from.
PosigramStatus posigram_model_copy(const PosigramModel *model,
                                   const PosigramModelDetails *details,
                                   void *memory,
                                   size_t size,
                                   PosigramModel *copy);

// The bytes that `posigram_model_prune` needs.
PosigramStatus posigram_model_prune_memory(const PosigramModel *model, size_t *size);

// Writes in `memory` the minimal model without the edges and ends that were taken fewer than
// `min_count` times. It keeps the names, counts and mode. With zero, it only minimises.
PosigramStatus posigram_model_prune(const PosigramModel *model,
                                    uint32_t min_count,
                                    void *memory,
                                    size_t size,
                                    PosigramModel *pruned);

// The least bytes that `posigram_model_merge` needs. They are enough for models that are much alike.
PosigramStatus posigram_model_merge_memory(const PosigramModel *first,
                                           const PosigramModel *second,
                                           size_t *size);

// Writes in `memory` the minimal model that accepts what either does, with the sums of their counts
// and the wider of their limits. Symbols are matched by name, else by key, else by number, and those
// of `first` keep their numbers.
//
// After `POSIGRAM_BLOCK_TOO_SMALL`, `posigram_block_needed` gives a larger size to try.
PosigramStatus posigram_model_merge(const PosigramModel *first,
                                    const PosigramModel *second,
                                    void *memory,
                                    size_t size,
                                    PosigramModel *merged);

// The bytes that `posigram_generator_create` needs.
PosigramStatus posigram_generator_memory(const PosigramModel *model, size_t *size);

// Makes a generator in `memory` that picks evenly among the edges. What the model views must
// outlive it.
PosigramStatus posigram_generator_create(void *memory,
                                         size_t size,
                                         const PosigramModel *model,
                                         uint64_t seed,
                                         PosigramGenerator **generator);

// The bytes that `posigram_generator_create_by_counts` needs.
PosigramStatus posigram_generator_by_counts_memory(const PosigramModel *model, size_t *size);

// Makes one that takes each edge, and stops in each state, as often as the traces did.
PosigramStatus posigram_generator_create_by_counts(void *memory,
                                                   size_t size,
                                                   const PosigramModel *model,
                                                   uint64_t seed,
                                                   PosigramGenerator **generator);

// Draws the next word. If it does not fit, the next call draws it again.
PosigramStatus posigram_generator_next(PosigramGenerator *generator,
                                       PosigramSymbol *word,
                                       size_t capacity,
                                       size_t *length);

// Puts a monitor at the start of a trace. What the model views must outlive it.
PosigramStatus posigram_monitor_init(PosigramMonitor *monitor, const PosigramModel *model);

// The bytes that `posigram_monitor_init_indexed` needs: two for each state and each symbol up to
// the highest.
PosigramStatus posigram_monitor_index_memory(const PosigramModel *model, size_t *size);

// The same as `posigram_monitor_init`, but the monitor keeps an index in `memory`, by which it
// takes each good symbol in a short and constant time.
PosigramStatus posigram_monitor_init_indexed(PosigramMonitor *monitor,
                                             const PosigramModel *model,
                                             void *memory,
                                             size_t size);

// Takes the next symbol. `POSIGRAM_REJECTED` if the trace has gone wrong. A symbol out of range
// has its own status, and spoils the trace too.
PosigramStatus posigram_monitor_push(PosigramMonitor *monitor, PosigramSymbol symbol);

// Takes symbols up to the first that is rejected. `good` gets the number before that one.
PosigramStatus posigram_monitor_push_many(PosigramMonitor *monitor,
                                          const PosigramSymbol *symbols,
                                          size_t count,
                                          size_t *good);

// Ends the trace. `POSIGRAM_REJECTED` if the model does not accept it. The next push or end
// begins another.
PosigramStatus posigram_monitor_end(PosigramMonitor *monitor);

// What may follow the good part of the trace: these symbols and, if `may_end`, the end.
PosigramStatus posigram_monitor_allowed(const PosigramMonitor *monitor,
                                        PosigramSymbol *symbols,
                                        size_t capacity,
                                        size_t *count,
                                        bool *may_end);

// The bytes that `posigram_scorer_create` needs.
PosigramStatus posigram_scorer_memory(const PosigramModel *model, size_t *size);

// Makes a scorer in `memory`. What the model views must outlive it.
PosigramStatus posigram_scorer_create(void *memory,
                                      size_t size,
                                      const PosigramModel *model,
                                      PosigramScorer **scorer);

// Scores a whole trace. It may hold symbols that the model lacks.
PosigramStatus posigram_scorer_score(const PosigramScorer *scorer,
                                     const PosigramSymbol *trace,
                                     size_t length,
                                     PosigramScore *score);

// Scores many traces, each of which `POSIGRAM_END_OF_TRACE` ends.
PosigramStatus posigram_scorer_score_many(const PosigramScorer *scorer,
                                          const PosigramSymbol *symbols,
                                          size_t length,
                                          PosigramScore *scores,
                                          size_t capacity,
                                          size_t *count);

// Minus the logarithm of the probability of each symbol of a trace and then, if traces are
// sessions, of its end.
PosigramStatus posigram_scorer_surprises(const PosigramScorer *scorer,
                                         const PosigramSymbol *trace,
                                         size_t length,
                                         float *surprises,
                                         size_t capacity,
                                         size_t *count);

// The surprise of one symbol, or of `POSIGRAM_END_OF_TRACE`, for a trace that comes a symbol at a
// time. `cursor` moves on with each symbol, and is at the start again after an end.
PosigramStatus posigram_scorer_advance(const PosigramScorer *scorer,
                                       PosigramCursor *cursor,
                                       PosigramSymbol symbol,
                                       float *surprise);

// The same by the state alone, without the model's contexts. `state` starts at zero.
PosigramStatus posigram_scorer_step(const PosigramScorer *scorer,
                                    PosigramState *state,
                                    PosigramSymbol symbol,
                                    float *surprise);

// The likeliest of what the model allows after `prefix`, the likeliest first. It gives no more
// than `capacity`, and `count` says how many it gave.
PosigramStatus posigram_scorer_predict(const PosigramScorer *scorer,
                                       const PosigramSymbol *prefix,
                                       size_t length,
                                       PosigramPrediction *predictions,
                                       size_t capacity,
                                       size_t *count);

// The bytes that `posigram_suite_create` needs, however large the suite is.
PosigramStatus posigram_suite_memory(const PosigramModel *model,
                                     uint8_t extra_states,
                                     size_t *size);

// Makes in `memory` the suite for implementations with up to `extra_states` more states than the
// model needs. What the model views must outlive it. One of a stream or by sender has none.
PosigramStatus posigram_suite_create(void *memory,
                                     size_t size,
                                     const PosigramModel *model,
                                     uint8_t extra_states,
                                     PosigramSuite **suite);

// How large it is, which is known before any test is made.
PosigramStatus posigram_suite_size(const PosigramSuite *suite, PosigramSuiteSize *report);

// Gives the next test, and sets `found` unless all have been given. A suite of more than
// `POSIGRAM_MAX_SUITE_SYMBOLS` gives `POSIGRAM_SUITE_TOO_LARGE` instead.
PosigramStatus posigram_suite_next(PosigramSuite *suite, PosigramTest *test, bool *found);

// Hands all of a model to `write` as a `.dfa` file, in pieces. `details` may be null.
//
// Each format has a function of its own, so that firmware links only the one that it calls. If
// `write` stops one, it gives `POSIGRAM_WRITE_FAILED`.
PosigramStatus posigram_model_write_dfa(const PosigramModel *model,
                                        const PosigramModelDetails *details,
                                        PosigramWrite write,
                                        void *context);

// Writes JSON, which holds all of the model.
PosigramStatus posigram_model_write_json(const PosigramModel *model,
                                         const PosigramModelDetails *details,
                                         PosigramWrite write,
                                         void *context);

// Writes DOT that Graphviz draws, and that AALpy and LearnLib load.
PosigramStatus posigram_model_write_dot(const PosigramModel *model,
                                        const PosigramModelDetails *details,
                                        PosigramWrite write,
                                        void *context);

// Writes an acceptor in OpenFst's text format, with names as labels.
PosigramStatus posigram_model_write_att(const PosigramModel *model,
                                        const PosigramModelDetails *details,
                                        PosigramWrite write,
                                        void *context);

// Writes the symbol table that OpenFst needs beside it.
PosigramStatus posigram_model_write_att_symbols(const PosigramModel *model,
                                                const PosigramModelDetails *details,
                                                PosigramWrite write,
                                                void *context);

// The bytes that are enough for each writer that takes a block.
PosigramStatus posigram_model_write_memory(const PosigramModel *model,
                                           const PosigramModelDetails *details,
                                           size_t *size);

// Writes a C99 header that monitors traces by itself. Its identifiers begin with `stem`.
PosigramStatus posigram_model_write_header(const PosigramModel *model,
                                           const PosigramModelDetails *details,
                                           const char *stem,
                                           void *memory,
                                           size_t size,
                                           PosigramWrite write,
                                           void *context);

// Writes a Mermaid flowchart, without the edges that were taken fewer than `min_count` times.
// Past 499 arrows or 50,000 bytes it gives `POSIGRAM_PICTURE_TOO_LARGE`.
PosigramStatus posigram_model_write_mermaid(const PosigramModel *model,
                                            const PosigramModelDetails *details,
                                            uint32_t min_count,
                                            void *memory,
                                            size_t size,
                                            PosigramWrite write,
                                            void *context);

// Writes the same picture as DOT, for Graphviz to draw and not for a tool to load.
PosigramStatus posigram_model_write_picture(const PosigramModel *model,
                                            const PosigramModelDetails *details,
                                            uint32_t min_count,
                                            void *memory,
                                            size_t size,
                                            PosigramWrite write,
                                            void *context);

// The bytes in a block that has room for an automaton of `edges` edges, and that forgets nothing
// of `traces` traces with `symbols` symbols in all, each below `alphabet`.
//
// A stream of any length can be learned in the block for no traces and ten symbols an edge.
PosigramStatus posigram_learner_memory(size_t edges,
                                       size_t alphabet,
                                       size_t traces,
                                       size_t symbols,
                                       size_t *size);

// Starts a learner in `memory`, which must have at least 2048 bytes. `settings` may be null.
PosigramStatus posigram_learner_create(void *memory,
                                       size_t size,
                                       const PosigramLearnerSettings *settings,
                                       PosigramLearner **learner);

// Bounds the states of the models from now on. Where the traces tell more states apart, the
// busiest are kept, and `bounded` in the learner's stats says so. Zero gives
// `POSIGRAM_INVALID_SETTING`, and pending work `POSIGRAM_BUSY`.
PosigramStatus posigram_learner_set_max_states(PosigramLearner *learner, size_t states);

// From now on, rare edges that dropped, repeated, swapped or stray events explain are left out of
// the model. `share` is the share of the events that is noise, from 1e-9 to 0.2, or zero to have it
// estimated. Any other gives `POSIGRAM_INVALID_SETTING`, and pending work `POSIGRAM_BUSY`.
//
// Firmware without an operating system must call this again after `posigram_learner_restore`.
PosigramStatus posigram_learner_set_noise(PosigramLearner *learner, float share);

// Whether the models from now on have contexts, which only scores heed. They have by default, except
// in firmware without an operating system. Pending work gives `POSIGRAM_BUSY`.
PosigramStatus posigram_learner_set_contexts(PosigramLearner *learner,
                                             bool are_wanted);

// Takes a good trace, or the rest of one. If a symbol is out of range, none is taken.
PosigramStatus posigram_learner_feed(PosigramLearner *learner,
                                     const PosigramSymbol *trace,
                                     size_t length);

// Takes a good trace that occurred `count` times. Inside a trace it gives `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_learner_feed_counted(PosigramLearner *learner,
                                             const PosigramSymbol *trace,
                                             size_t length,
                                             uint32_t count);

// Takes a stretch of good traffic, in which `POSIGRAM_END_OF_TRACE` ends each trace. It may stop
// inside a trace. If a symbol is out of range, none is taken.
PosigramStatus posigram_learner_feed_many(PosigramLearner *learner,
                                          const PosigramSymbol *symbols,
                                          size_t length);

// Takes a trace that the model must reject. Bad traces are never forgotten: when they would fill
// their share of the block, this gives `POSIGRAM_BLOCK_TOO_SMALL`. Inside a good trace it gives
// `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_learner_feed_bad(PosigramLearner *learner,
                                         const PosigramSymbol *trace,
                                         size_t length);

// Says that `symbol` stands for a response to the request with this number, which makes the model
// a Mealy machine: no state has two symbols of one request. Call it once for each symbol, best
// before that is fed, and number the symbols densely. It fails as `posigram_learner_feed_bad` does.
//
// If two good traces have the same requests and different responses, `posigram_learner_model`
// gives `POSIGRAM_CONFLICTING_RESPONSES`.
PosigramStatus posigram_learner_set_request(PosigramLearner *learner,
                                            PosigramSymbol symbol,
                                            PosigramSymbol request);

// Takes the next symbol of a good trace, after doing whatever work is due.
PosigramStatus posigram_learner_push(PosigramLearner *learner, PosigramSymbol symbol);

// Ends a good trace, after doing whatever work is due.
PosigramStatus posigram_learner_end(PosigramLearner *learner);

// Takes the next symbol at once. While work is pending it gives `POSIGRAM_BUSY` and does not take
// the symbol: call `posigram_learner_step`, and offer the symbol again.
PosigramStatus posigram_learner_try_push(PosigramLearner *learner, PosigramSymbol symbol);

// Ends a good trace at once, or gives `POSIGRAM_BUSY` as `posigram_learner_try_push` does.
PosigramStatus posigram_learner_try_end(PosigramLearner *learner);

// Says that events were lost here, after doing whatever work is due. What comes next is learned from
// once the learner has found the state again, so the gap makes no edge.
PosigramStatus posigram_learner_gap(PosigramLearner *learner);

// The same at once, or `POSIGRAM_BUSY` as from `posigram_learner_try_push`.
PosigramStatus posigram_learner_try_gap(PosigramLearner *learner);

// Takes back the trace that has not ended, as far as it has come since the last gap, after doing
// whatever work is due.
PosigramStatus posigram_learner_abandon(PosigramLearner *learner);

// The same at once, or `POSIGRAM_BUSY` as from `posigram_learner_try_push`.
PosigramStatus posigram_learner_try_abandon(PosigramLearner *learner);

// Asks `posigram_learner_step` to make the model, so that `posigram_learner_model` then returns
// at once. While other work is pending it gives `POSIGRAM_BUSY`.
PosigramStatus posigram_learner_request_model(PosigramLearner *learner);

// Does some of the pending work, and says whether any is left. A unit of `budget` is some tens of
// thousands of instructions, and zero counts as one. It fails only in making a model, as
// `posigram_learner_model` does, and no work is pending then.
PosigramStatus posigram_learner_step(PosigramLearner *learner, uint32_t budget, bool *pending);

// The model of all that has been fed. It lies in the learner's block, with its counts. Once
// the learner is fed again, it gives `POSIGRAM_STALE_MODEL`. To keep it, copy or save it.
//
// It gives `POSIGRAM_AUTOMATON_DOES_NOT_FIT` if the block has no room for the edges that the
// traces need, and `POSIGRAM_CONFLICTING_LABELS` if a trace is both good and bad.
PosigramStatus posigram_learner_model(PosigramLearner *learner, PosigramModel *model);

// Says how far to trust the model, which it makes first if need be.
PosigramStatus posigram_learner_trust(PosigramLearner *learner, PosigramLearnerTrust *trust);

// How often the good traces read `symbol` in a state of the model, which it makes first if need
// be. For `POSIGRAM_END_OF_TRACE`, how many ended there.
PosigramStatus posigram_learner_count(PosigramLearner *learner,
                                      PosigramState state,
                                      PosigramSymbol symbol,
                                      uint32_t *count);

// Says what the learner has been given, and what it has kept.
PosigramStatus posigram_learner_stats(const PosigramLearner *learner, PosigramLearnerStats *stats);

// Hands a snapshot of the learner to `write`, in pieces. While work is pending it gives
// `POSIGRAM_BUSY`, and if `write` stops it, `POSIGRAM_WRITE_FAILED`.
PosigramStatus posigram_learner_save(PosigramLearner *learner, PosigramWrite write, void *context);

// Resumes from a snapshot, with its settings. Bytes after its end are ignored. In a block of the
// same size, the learner goes on exactly as the saved one would have.
PosigramStatus posigram_learner_restore(void *memory,
                                        size_t size,
                                        const uint8_t *snapshot,
                                        size_t snapshot_size,
                                        PosigramLearner **learner);

// The bytes that `posigram_traffic_create` and `posigram_traffic_restore` need.
PosigramStatus posigram_traffic_memory(const PosigramTrafficSettings *settings, size_t *size);

// Starts traffic that has had no event. `settings` may be null.
PosigramStatus posigram_traffic_create(void *memory,
                                       size_t size,
                                       const PosigramTrafficSettings *settings,
                                       PosigramTraffic **traffic);

// Goes on from a snapshot. `settings` must learn what it has learned, and may have any room that
// holds it. The snapshot of a learner will do too, if they agree on whether traces are sessions.
PosigramStatus posigram_traffic_restore(void *memory,
                                        size_t size,
                                        const PosigramTrafficSettings *settings,
                                        const uint8_t *snapshot,
                                        size_t snapshot_size,
                                        PosigramTraffic **traffic);

// Sets the fields of `settings` from `mode` to `risk` as a snapshot of traffic has them. That of a
// learner has none, and changes nothing.
PosigramStatus posigram_traffic_saved_settings(const uint8_t *snapshot,
                                               size_t snapshot_size,
                                               PosigramTrafficSettings *settings);

// Sets the same fields so that they give a model of the same kind as this one.
PosigramStatus posigram_traffic_settings_of(const PosigramModel *model,
                                            PosigramTrafficSettings *settings);

// As `posigram_learner_set_max_states`. With several senders, the bound is for all of them together.
PosigramStatus posigram_traffic_set_max_states(PosigramTraffic *traffic,
                                               size_t states);

// As `posigram_learner_set_noise`.
PosigramStatus posigram_traffic_set_noise(PosigramTraffic *traffic, float share);

// As `posigram_learner_set_contexts`.
PosigramStatus posigram_traffic_set_contexts(PosigramTraffic *traffic, bool are_wanted);

// Makes the model a Mealy machine. The name of each symbol is then a request, `separator` and its
// response, or gives `POSIGRAM_NOT_MEALY`. The separator has 1 to 32 bytes.
PosigramStatus posigram_traffic_set_mealy(PosigramTraffic *traffic, const char *separator);

// Gives new traffic the symbols, bursts and fields of `model`, so that even a short recording can add
// to it. Pass the same model to `posigram_traffic_model`, and merge it with what that gives.
PosigramStatus posigram_traffic_teach(PosigramTraffic *traffic,
                                      const PosigramModel *model);

// The symbol of a name, which gets the next number if it is new. `key` points to its raw identifier, or
// is null. All symbols have names or none has: otherwise it gives `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_traffic_symbol(PosigramTraffic *traffic,
                                       const char *name,
                                       size_t length,
                                       const uint32_t *key,
                                       PosigramSymbol *symbol);

// The same for a raw identifier. Without room for it or its sender, it gives `POSIGRAM_TOO_MANY_KEYS`.
PosigramStatus posigram_traffic_symbol_of_key(PosigramTraffic *traffic,
                                              uint32_t key,
                                              PosigramSymbol *symbol);

// The name of `symbol`, which lies in the block. It is empty if it has none.
PosigramStatus posigram_traffic_name(PosigramTraffic *traffic,
                                     PosigramSymbol symbol,
                                     PosigramName *name);

// Takes an event of good traffic, after doing whatever work is due. `time` is in ticks of a clock that
// may wrap around, or zero. `case_id` tells its conversation or recording from others that are open.
PosigramStatus posigram_traffic_push(PosigramTraffic *traffic,
                                     PosigramSymbol symbol,
                                     uint32_t time,
                                     uint32_t case_id,
                                     const uint8_t *payload,
                                     size_t length);

// The same, but it leaves all long work to `posigram_traffic_step`. While the learner is behind, it
// misses events as in a gap, and `skipped` counts them.
PosigramStatus posigram_traffic_offer(PosigramTraffic *traffic,
                                      PosigramSymbol symbol,
                                      uint32_t time,
                                      uint32_t case_id,
                                      const uint8_t *payload,
                                      size_t length);

// Takes a whole good trace, or recording, that has no times and occurred `count` times. While a case
// is open it gives `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_traffic_feed(PosigramTraffic *traffic,
                                     const PosigramSymbol *trace,
                                     size_t length,
                                     uint32_t count);

// Takes a stretch of case 0 that has no times, in which `POSIGRAM_END_OF_TRACE` ends each trace. It may
// begin and stop inside one.
PosigramStatus posigram_traffic_feed_many(PosigramTraffic *traffic,
                                          const PosigramSymbol *symbols,
                                          size_t length);

// As `posigram_learner_feed_bad`. Among several senders, give the events of the one that went wrong. A
// trace of more than one, or of a stream, gives `POSIGRAM_INVALID_SETTING`.
PosigramStatus posigram_traffic_feed_bad(PosigramTraffic *traffic,
                                         const PosigramSymbol *trace,
                                         size_t length);

// Ends a case: a trace, or a recording of a stream.
PosigramStatus posigram_traffic_end(PosigramTraffic *traffic, uint32_t case_id);

// Drops a case, and what the learner has not yet taken of it. Its times have been measured.
PosigramStatus posigram_traffic_abandon(PosigramTraffic *traffic, uint32_t case_id);

// Says that events of any case were lost here, so that no edge and no time is learned across them.
PosigramStatus posigram_traffic_gap(PosigramTraffic *traffic);

// Says that events of one case were lost here.
PosigramStatus posigram_traffic_gap_in(PosigramTraffic *traffic, uint32_t case_id);

// As `posigram_learner_step`.
PosigramStatus posigram_traffic_step(PosigramTraffic *traffic, uint32_t budget, bool *pending);

// Asks `posigram_traffic_step` to make the automaton, so that `posigram_traffic_model` then has little
// left to do. Until the steps have given the learner all that waits, it gives `POSIGRAM_BUSY`.
PosigramStatus posigram_traffic_request_model(PosigramTraffic *traffic);

// Enough bytes for `posigram_traffic_model`, until the next event. It makes the automaton, and fails as
// `posigram_learner_model` does.
PosigramStatus posigram_traffic_model_memory(PosigramTraffic *traffic,
                                             size_t *size);

// Writes the model of all that it has been given in `memory`, which must lie outside its block. Learning
// can go on afterwards. `taught` is null unless `posigram_traffic_teach` was called.
//
// The model is a `.dfa` file at the start of `memory`, of the size that `posigram_model_copy_memory`
// tells. The rest is free again.
PosigramStatus posigram_traffic_model(PosigramTraffic *traffic,
                                      const PosigramModel *taught,
                                      void *memory,
                                      size_t size,
                                      PosigramModel *model);

// Says what it has been given. `learner` may be null. Otherwise it gets the stats of the learner, which
// are zero if there is no order to learn.
PosigramStatus posigram_traffic_stats(const PosigramTraffic *traffic,
                                      PosigramTrafficStats *stats,
                                      PosigramLearnerStats *learner);

// Hands a snapshot to `write`, in pieces, after doing whatever work is due. The command takes it as a
// `--state` file. Traffic that has been taught gives `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_traffic_save(PosigramTraffic *traffic,
                                     PosigramWrite write,
                                     void *context);

// Hands the model of a bus to `write`, as a `.dfa` file, after which the traffic is of no more use. It
// needs no other block, so a small device can learn a larger bus. Unless the traffic is a stream with
// `POSIGRAM_SENDERS_EACH` and payloads, it gives `POSIGRAM_INVALID_SETTING` and stays as it is.
PosigramStatus posigram_traffic_finish(PosigramTraffic *traffic,
                                       PosigramWrite write,
                                       void *context);

// The bytes that `posigram_live_monitor_create` needs.
PosigramStatus posigram_live_monitor_memory(const PosigramModel *model, size_t cases, size_t *size);

// Makes a monitor for `cases` conversations at once, at least 1. When one more begins, one that has
// been silent for long makes way. The monitor copies the model, which need not outlive it.
PosigramStatus posigram_live_monitor_create(void *memory,
                                            size_t size,
                                            const PosigramModel *model,
                                            size_t cases,
                                            PosigramLiveMonitor **monitor);

// The bytes that `posigram_live_monitor_create_in_place` needs.
PosigramStatus posigram_live_monitor_memory_in_place(const PosigramModel *model,
                                                     size_t cases,
                                                     size_t *size);

// Makes a monitor that reads the model's limits where they lie, as in a device's flash. The model's
// bytes must outlive it and stay as they are. Unless they are aligned to four, it makes a copy.
PosigramStatus posigram_live_monitor_create_in_place(void *memory,
                                                     size_t size,
                                                     const PosigramModel *model,
                                                     size_t cases,
                                                     PosigramLiveMonitor **monitor);

// From now on it gives only the alarm that opens each incident of a stream, so that a flood cannot fill
// a log. `posigram_live_monitor_closed` tells how each ends.
PosigramStatus posigram_live_monitor_gather_incidents(PosigramLiveMonitor *monitor);

// From now on it checks all but times, for traffic that has none. Call it before the first event.
PosigramStatus posigram_live_monitor_ignore_times(PosigramLiveMonitor *monitor);

// Takes an event, and checks no payload. `key` is its raw identifier or, if the model has none, its
// symbol. `time` is in the model's ticks, and may wrap around. `case_id` tells its conversation from
// others that are open.
PosigramStatus posigram_live_monitor_push(PosigramLiveMonitor *monitor,
                                          uint32_t key,
                                          uint32_t time,
                                          uint32_t case_id,
                                          PosigramAlarm *alarm);

// The same for an event that is known by its symbol, even if the model has raw identifiers.
PosigramStatus posigram_live_monitor_push_symbol(PosigramLiveMonitor *monitor,
                                                 PosigramSymbol symbol,
                                                 uint32_t time,
                                                 uint32_t case_id,
                                                 PosigramAlarm *alarm);

// The same as `posigram_live_monitor_push`, with the `length` bytes that came with the event.
PosigramStatus posigram_live_monitor_push_frame(PosigramLiveMonitor *monitor,
                                                uint32_t key,
                                                uint32_t time,
                                                uint32_t case_id,
                                                const uint8_t *payload,
                                                size_t length,
                                                PosigramAlarm *alarm);

// The same for an event that is known by its symbol.
PosigramStatus posigram_live_monitor_push_symbol_frame(PosigramLiveMonitor *monitor,
                                                       PosigramSymbol symbol,
                                                       uint32_t time,
                                                       uint32_t case_id,
                                                       const uint8_t *payload,
                                                       size_t length,
                                                       PosigramAlarm *alarm);

// Ends a case, and frees its room. Only a session can end too soon.
PosigramStatus posigram_live_monitor_end(PosigramLiveMonitor *monitor,
                                         uint32_t case_id,
                                         PosigramAlarm *alarm);

// Says what time it is, and gives an alarm for something that should have happened by now. Call it
// until it gives `POSIGRAM_OK`.
PosigramStatus posigram_live_monitor_tick(PosigramLiveMonitor *monitor,
                                          uint32_t now,
                                          PosigramAlarm *alarm);

// Gives `POSIGRAM_REJECTED` with an incident that has ended, if there is one. Call it after
// `posigram_live_monitor_tick` or `posigram_live_monitor_end`, until it gives `POSIGRAM_OK`.
PosigramStatus posigram_live_monitor_closed(PosigramLiveMonitor *monitor,
                                            PosigramIncident *incident);

// Says that events of any case were lost here. No alarm comes of it.
PosigramStatus posigram_live_monitor_gap(PosigramLiveMonitor *monitor);

// Says that events of one case were lost here.
PosigramStatus posigram_live_monitor_gap_in(PosigramLiveMonitor *monitor, uint32_t case_id);

// Drops a case without a verdict, and frees its room.
PosigramStatus posigram_live_monitor_abandon(PosigramLiveMonitor *monitor, uint32_t case_id);

// The bytes in a table for `capacity` keys.
size_t posigram_keys_memory(size_t capacity);

// Makes an empty table for `capacity` keys. `PosigramModelDetails` saves it with a model.
PosigramStatus posigram_keys_create(void *memory,
                                    size_t size,
                                    size_t capacity,
                                    PosigramKeys **keys);

// The symbol of `key`, which gets the next one if it is new. A full table gives
// `POSIGRAM_TOO_MANY_KEYS` for a new key.
PosigramStatus posigram_keys_intern(PosigramKeys *keys, uint32_t key, PosigramSymbol *symbol);

// The bytes that `posigram_watcher_create` needs.
PosigramStatus posigram_watcher_memory(const PosigramWatcherSettings *settings, size_t *size);

// Starts a watcher that has seen nothing.
PosigramStatus posigram_watcher_create(void *memory,
                                       size_t size,
                                       const PosigramWatcherSettings *settings,
                                       PosigramWatcher **watcher);

// Goes on learning from what `posigram_watcher_save` wrote, and first makes a model of that. Bytes after
// its end are ignored.
PosigramStatus posigram_watcher_restore(void *memory,
                                        size_t size,
                                        const PosigramWatcherSettings *settings,
                                        const uint8_t *snapshot,
                                        size_t snapshot_size,
                                        PosigramWatcher **watcher);

// The bytes that `posigram_watcher_split` needs.
PosigramStatus posigram_watcher_split_memory(PosigramWatcher *watcher, size_t *size);

// Splits a watcher, so that an interrupt can check events while a task learns. The two share no lock.
//
// `checker` gets the half for the interrupt, which needs `memory` too. It takes `_push`, `_push_frame`,
// `_tick`, `_closed`, `_end`, `_gap`, `_gap_in` and `_abandon`. `watcher` becomes the half for the task,
// and takes `_step`, `_advance`, `_status`, `_save` and `_save_model`. A call on the other half gives
// `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_watcher_split(PosigramWatcher *watcher,
                                      void *memory,
                                      size_t size,
                                      PosigramWatcher **checker);

// Does some of the pending work, as `posigram_learner_step` does, and says whether any is left. While it
// learns, call it whenever there is time. If a model does not fit, it gives
// `POSIGRAM_AUTOMATON_DOES_NOT_FIT`, keeps the last one, and goes on learning.
PosigramStatus posigram_watcher_step(PosigramWatcher *watcher,
                                     uint32_t budget,
                                     bool *pending);

// Ends learning. The last model is work for `posigram_watcher_step`.
PosigramStatus posigram_watcher_advance(PosigramWatcher *watcher);

// Says how far the watcher has come.
PosigramStatus posigram_watcher_status(const PosigramWatcher *watcher,
                                       PosigramWatcherStatus *status);

// Hands a snapshot of all that it has learned to `write`, in pieces. While work is pending it may give
// `POSIGRAM_BUSY`.
PosigramStatus posigram_watcher_save(PosigramWatcher *watcher,
                                     PosigramWrite write,
                                     void *context);

// Hands the model that it watches with to `write`, as a `.dfa` file. Until learning is over, it gives
// `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_watcher_save_model(PosigramWatcher *watcher,
                                           PosigramWrite write,
                                           void *context);

// Takes an event, as `posigram_live_monitor_push` does, and keeps it to learn from. It never waits: if
// learning is behind, that skips the event as a gap. While a whole watcher learns, a new key that there
// is no room for gives `POSIGRAM_TOO_MANY_KEYS`.
PosigramStatus posigram_watcher_push(PosigramWatcher *watcher,
                                     uint32_t key,
                                     uint32_t time,
                                     uint32_t case_id,
                                     PosigramAlarm *alarm);

// The same with the bytes that came with it.
PosigramStatus posigram_watcher_push_frame(PosigramWatcher *watcher,
                                           uint32_t key,
                                           uint32_t time,
                                           uint32_t case_id,
                                           const uint8_t *payload,
                                           size_t length,
                                           PosigramAlarm *alarm);

// Ends a case, as `posigram_live_monitor_end` does.
PosigramStatus posigram_watcher_end(PosigramWatcher *watcher,
                                    uint32_t case_id,
                                    PosigramAlarm *alarm);

// Says that events of any case were lost here. No edge and no alarm comes of it.
PosigramStatus posigram_watcher_gap(PosigramWatcher *watcher);

// Says that events of one case were lost here.
PosigramStatus posigram_watcher_gap_in(PosigramWatcher *watcher, uint32_t case_id);

// Drops a case, and what the learner has not yet taken of it.
PosigramStatus posigram_watcher_abandon(PosigramWatcher *watcher, uint32_t case_id);

// Says what time it is, as `posigram_live_monitor_tick` does.
PosigramStatus posigram_watcher_tick(PosigramWatcher *watcher, uint32_t now, PosigramAlarm *alarm);

// Gives an incident that has ended, as `posigram_live_monitor_closed` does. One of an earlier model is
// never told.
PosigramStatus posigram_watcher_closed(PosigramWatcher *watcher,
                                       PosigramIncident *incident);

// Says whether it has its finished model. For the half of an interrupt, that is whether its last verdict
// came from that.
PosigramStatus posigram_watcher_is_watching(PosigramWatcher *watcher,
                                            bool *is_watching);

// Works out the draws and the memory for these settings.
PosigramStatus posigram_denis_plan(const PosigramDenisSettings *settings, PosigramDenisPlan *plan);

// Starts algorithm T in `memory`, which may be smaller than the plan's figure. A word for which
// it is then too small gets `POSIGRAM_BLOCK_TOO_SMALL`, and the progress says what would do.
PosigramStatus posigram_denis_create(void *memory,
                                     size_t size,
                                     const PosigramDenisSettings *settings,
                                     PosigramDenis **denis);

// Takes one example. One of more than 2n - 1 symbols counts as a draw, and serves only to check
// the model. A word that fails does not count.
PosigramStatus posigram_denis_push(PosigramDenis *denis, const PosigramSymbol *word, size_t length);

// Takes the next symbol of an example, which can be of any length.
PosigramStatus posigram_denis_push_symbol(PosigramDenis *denis, PosigramSymbol symbol);

// Ends the example that came symbol by symbol, and takes it as `posigram_denis_push` does.
PosigramStatus posigram_denis_end_word(PosigramDenis *denis);

// Takes the next symbol at once. While work is pending it gives `POSIGRAM_BUSY` and does not take
// the symbol: call `posigram_denis_step`, and offer the symbol again.
PosigramStatus posigram_denis_try_push_symbol(PosigramDenis *denis, PosigramSymbol symbol);

// Ends the example at once, or gives `POSIGRAM_BUSY` as `posigram_denis_try_push_symbol` does.
PosigramStatus posigram_denis_try_end_word(PosigramDenis *denis);

// Asks `posigram_denis_step` to make the model, so that `posigram_denis_model` then returns at
// once. While other work is pending it gives `POSIGRAM_BUSY`.
PosigramStatus posigram_denis_request_model(PosigramDenis *denis);

// Does some of the pending work, and says whether any is left. A unit of `budget` is some
// thousands of instructions, and zero counts as one. It fails only if the table does not fit.
PosigramStatus posigram_denis_step(PosigramDenis *denis, uint32_t budget, bool *pending);

// Draws all the remaining examples from `oracle`. If that stops, the status is
// `POSIGRAM_TEACHER_FAILED`, and a later call goes on from there.
PosigramStatus posigram_denis_run(PosigramDenis *denis, PosigramDenisOracle oracle, void *context);

// The phase, and how many words are still needed.
PosigramStatus posigram_denis_progress(const PosigramDenis *denis, PosigramDenisProgress *progress);

// The output of T so far, good until the next word. `POSIGRAM_WRONG_ORDER` before the first word
// of phase two.
PosigramStatus posigram_denis_pairs(const PosigramDenis *denis, PosigramDenisSet *set);

// Runs algorithm A on the output of T, and checks the automaton on the words of phase two. The
// model lies in the learner's block. Once the learner is fed again, it gives
// `POSIGRAM_STALE_MODEL`. To keep it, copy or save it.
//
// With `POSIGRAM_NO_TEACHING_SET`, `flaw` says why unless it is null; its words are those of
// `posigram_denis_pairs`. `POSIGRAM_TOO_MANY_STATES` means more than n, and
// `POSIGRAM_REJECTS_DRAWN_WORDS` that the pairs teach only a part of the language.
PosigramStatus posigram_denis_model(PosigramDenis *denis,
                                    PosigramModel *model,
                                    PosigramDenisFlaw *flaw);

// After `POSIGRAM_REJECTS_DRAWN_WORDS`, and until the next word, one that was rejected. At any
// other time the status is `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_denis_rejected_word(const PosigramDenis *denis,
                                            PosigramSymbol *word,
                                            size_t capacity,
                                            size_t *length);

// Hands a snapshot of the learner to `write`, in pieces. While work is pending it gives
// `POSIGRAM_BUSY`, and inside a word `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_denis_save(PosigramDenis *denis, PosigramWrite write, void *context);

// Resumes from a snapshot, with its settings. Bytes after its end are ignored. In a block of the
// same size, the learner goes on exactly as the saved one would have.
PosigramStatus posigram_denis_restore(void *memory,
                                      size_t size,
                                      const uint8_t *snapshot,
                                      size_t snapshot_size,
                                      PosigramDenis **denis);

// Stores any pairs in `memory`. Their order and their repeats do not matter.
//
// With `POSIGRAM_BLOCK_TOO_SMALL`, `needed` gets the size to try. That can happen twice: the size
// of the table is known only once the words fit.
PosigramStatus posigram_denis_set_build(const PosigramDenisPair *pairs,
                                        size_t count,
                                        void *memory,
                                        size_t size,
                                        PosigramDenisSet *set,
                                        size_t *needed);

// The pairs of a set, grouped by prefix.
PosigramStatus posigram_denis_set_cells(const PosigramDenisSet *set,
                                        PosigramDenisCell *cells,
                                        size_t capacity,
                                        size_t *count);

// The symbols of the prefix or suffix that a cell or a flaw names. `POSIGRAM_BAD_SIZE` if the set
// has no word of that number.
PosigramStatus posigram_denis_set_word(const PosigramDenisSet *set,
                                       uint32_t number,
                                       PosigramSymbol *word,
                                       size_t capacity,
                                       size_t *length);

// The bytes that `posigram_denis_set_automaton` needs.
PosigramStatus posigram_denis_set_automaton_memory(const PosigramDenisSet *set, size_t *size);

// Denis's algorithm A: writes the model of the language that `set` teaches in `memory`.
//
// Any set but a positive teaching set gives `POSIGRAM_NO_TEACHING_SET`, and `flaw` says why
// unless it is null.
PosigramStatus posigram_denis_set_automaton(const PosigramDenisSet *set,
                                            void *memory,
                                            size_t size,
                                            PosigramModel *model,
                                            PosigramDenisFlaw *flaw);

// The bytes that `posigram_denis_set_check` needs.
PosigramStatus posigram_denis_set_check_memory(const PosigramDenisSet *set,
                                               const PosigramModel *model,
                                               size_t *size);

// Checks that `set` is a positive teaching set for the language of a trimmed minimal `model`.
//
// If it is not, the status is `POSIGRAM_NO_TEACHING_SET`, and `flaw` says why unless it is null.
PosigramStatus posigram_denis_set_check(const PosigramDenisSet *set,
                                        const PosigramModel *model,
                                        void *memory,
                                        size_t size,
                                        PosigramDenisFlaw *flaw);

// The bytes that `posigram_denis_teacher_create` needs.
PosigramStatus posigram_denis_teacher_memory(const PosigramModel *model, size_t *size);

// Makes a teacher of a model's language in `memory`. It keeps its own copy of the model.
PosigramStatus posigram_denis_teacher_create(void *memory,
                                             size_t size,
                                             const PosigramModel *model,
                                             uint64_t seed,
                                             PosigramDenisTeacher **teacher);

// The canonical positive teaching set, which lies in the teacher's block.
PosigramStatus posigram_denis_teacher_set(const PosigramDenisTeacher *teacher,
                                          PosigramDenisSet *set);

// Draws a word that has a short description given the model: a computable stand-in for the
// paper's distribution. A word that does not fit is gone; an oracle can pass on its length.
PosigramStatus posigram_denis_teacher_draw_simple(PosigramDenisTeacher *teacher,
                                                  PosigramSymbol *word,
                                                  size_t capacity,
                                                  size_t *length);

// Draws a word of at most `capacity` symbols that has a short description in itself, over the
// letters below `alphabet`: a stand-in for the Solomonoff-Levin distribution. The model only
// says yes or no. `POSIGRAM_BUDGET_SPENT` after ten million words that it rejects.
PosigramStatus posigram_denis_teacher_draw_blind(PosigramDenisTeacher *teacher,
                                                 size_t alphabet,
                                                 PosigramSymbol *word,
                                                 size_t capacity,
                                                 size_t *length);

// The paper's code c(A) of a model over the letters below `alphabet`, as symbols 0 and 1.
// `POSIGRAM_MALFORMED` unless the states are numbered breadth-first, as a learned model's are.
PosigramStatus posigram_denis_encode(const PosigramModel *model,
                                     size_t alphabet,
                                     PosigramSymbol *code,
                                     size_t capacity,
                                     size_t *length);

// Writes the model that has this code in `memory`. Four bytes for each symbol of the code are
// enough. A word that is no code gives `POSIGRAM_TRUNCATED` or
// `POSIGRAM_MALFORMED`.
PosigramStatus posigram_denis_decode(const PosigramSymbol *code,
                                     size_t length,
                                     size_t alphabet,
                                     void *memory,
                                     size_t size,
                                     PosigramModel *model);

// Makes a learner of a language over the symbols below `symbols`.
//
// The memory that it needs depends on the language: 16 KiB is ample for the likes of JSON. What
// is left of the block caches answers.
PosigramStatus posigram_grammar_learner_create(void *memory,
                                               size_t size,
                                               size_t symbols,
                                               PosigramGrammarLearner **learner);

// Adds a member of the language to the covering sample, whose parts suggest nonterminals. A few
// short words serve best. None is needed unless `fixed_sample` is set.
PosigramStatus posigram_grammar_learner_add_sample(PosigramGrammarLearner *learner,
                                                   const PosigramSymbol *word,
                                                   size_t length);

// Adds a random example: a member of the language that the grammar must accept.
PosigramStatus posigram_grammar_learner_add_example(PosigramGrammarLearner *learner,
                                                    const PosigramSymbol *word,
                                                    size_t length);

// Learns until the teacher has no counterexample.
PosigramStatus posigram_grammar_learn_exact(PosigramGrammarLearner *learner,
                                            const PosigramGrammarTeacher *teacher,
                                            const PosigramGrammarOptions *options,
                                            PosigramGrammar *grammar);

// Learns until the grammar passes a test on examples that the teacher draws, and on words of its
// own. With probability 1 - delta it is then wrong on at most epsilon of each.
PosigramStatus posigram_grammar_learn_pac(PosigramGrammarLearner *learner,
                                          const PosigramGrammarTeacher *teacher,
                                          const PosigramGrammarOptions *options,
                                          PosigramGrammar *grammar);

// The same from just the examples that were added, all of which the grammar accepts. The report
// has the epsilon that they are enough for.
PosigramStatus posigram_grammar_learn_from_examples(PosigramGrammarLearner *learner,
                                                    const PosigramGrammarTeacher *teacher,
                                                    const PosigramGrammarOptions *options,
                                                    PosigramGrammar *grammar);

// Fills in `report`, whose `size` must be set.
PosigramStatus posigram_grammar_learner_report(const PosigramGrammarLearner *learner,
                                               PosigramGrammarReport *report);

// After `POSIGRAM_TEACHER_CONTRADICTS`, the word at fault, which the learner has dropped. At any
// other time the status is `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_grammar_learner_disputed_word(const PosigramGrammarLearner *learner,
                                                      PosigramSymbol *word,
                                                      size_t capacity,
                                                      size_t *length);

// After an error such as `POSIGRAM_BUDGET_SPENT`, the best hypothesis so far and a word on which
// it is wrong. If there is none, the status is `POSIGRAM_WRONG_ORDER`.
PosigramStatus posigram_grammar_learner_best_hypothesis(const PosigramGrammarLearner *learner,
                                                        PosigramGrammar *grammar,
                                                        PosigramSymbol *word,
                                                        size_t capacity,
                                                        size_t *length);

// The random examples that make a complete sample with probability 1 - delta, for a target of at
// most `nonterminals` when an example covers each with a probability of at least `coverage`.
PosigramStatus posigram_grammar_sample_size(const PosigramGrammarOptions *options,
                                            uint32_t nonterminals,
                                            double coverage,
                                            uint64_t *examples);

// Makes a grammar of rules in any order. It sorts them in place, and points to them.
PosigramStatus posigram_grammar_build(PosigramRule *rules,
                                      size_t count,
                                      uint8_t empty_word,
                                      PosigramGrammar *grammar);

// The bytes in which `posigram_grammar_accepts` can run any word of up to `length` symbols.
//
// Unless the grammar is simple this grows with the square of the length, and most words need far
// less: start small, and on `POSIGRAM_BLOCK_TOO_SMALL` ask `posigram_block_needed`.
PosigramStatus posigram_grammar_accepts_memory(const PosigramGrammar *grammar,
                                               size_t length,
                                               size_t *size);

// Runs a word. `POSIGRAM_OK` if the grammar derives it, `POSIGRAM_REJECTED` if not.
PosigramStatus posigram_grammar_accepts(const PosigramGrammar *grammar,
                                        const PosigramSymbol *word,
                                        size_t length,
                                        void *memory,
                                        size_t size);

// The bytes that `posigram_grammar_tidy` needs.
PosigramStatus posigram_grammar_tidy_memory(const PosigramGrammar *grammar, size_t *size);

// Writes the same language in `memory`: without useless rules, with nonterminals that have the
// same rules merged, and numbered breadth-first.
PosigramStatus posigram_grammar_tidy(const PosigramGrammar *grammar,
                                     void *memory,
                                     size_t size,
                                     PosigramGrammar *tidy);

// Makes a generator in `memory`. The rules must outlive it.
//
// It takes `POSIGRAM_HANDLE_BYTES`, 8 bytes for each nonterminal, and 2 for each symbol of its
// longest word. On `POSIGRAM_BLOCK_TOO_SMALL`, ask `posigram_block_needed`.
PosigramStatus posigram_grammar_generator_create(void *memory,
                                                 size_t size,
                                                 const PosigramGrammar *grammar,
                                                 uint64_t seed,
                                                 PosigramGrammarGenerator **generator);

// Draws the next word. If it does not fit, the next call draws it again.
PosigramStatus posigram_grammar_generator_next(PosigramGrammarGenerator *generator,
                                               PosigramSymbol *word,
                                               size_t capacity,
                                               size_t *length);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* POSIGRAM_H */
