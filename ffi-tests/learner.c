// Learns the sample in a static array, and gets the very file that the command writes.
#define _POSIX_C_SOURCE 200809L
#include "sample.h"

static Sample sample;
static uint32_t block[12 * 1024 / 4];
static char ours[2048], theirs[2048];

static size_t learn_here(void) {
  PosigramLearner *learner;
  PosigramModel model;
  size_t size;
  OK(posigram_learner_create(block, sizeof block, NULL, &learner));
  OK(posigram_learner_feed_many(learner, sample.symbols, sample.length));
  OK(posigram_learner_model(learner, &model));
  OK(posigram_model_save(&model, sample.names, sample.name_count, ours, sizeof ours, &size));
  return size;
}

static size_t learn_by_command(void) {
  FILE *output = popen("folder=$(mktemp -d) && \"$POSIGRAM\" learn " SAMPLE_PATH
                       " --memory 12KiB -o \"$folder/m.dfa\" 2>\"$folder/log\" &&"
                       " cat \"$folder/m.dfa\" && rm -r \"$folder\"",
                       "r");
  CHECK(output);
  size_t size = fread(theirs, 1, sizeof theirs, output);
  CHECK(pclose(output) == 0);
  return size;
}

int main(void) {
  read_sample(&sample);
  size_t size = learn_here();
  CHECK(learn_by_command() == size && !memcmp(ours, theirs, size));
  return 0;
}
