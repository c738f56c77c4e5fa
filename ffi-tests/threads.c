// Two learners on two threads give what each gives alone, while both threads read one model.
#include <pthread.h>

#include "sample.h"

typedef struct {
  size_t memory;
  uint32_t block[4096];
  char saved[2048];
} Job;

static Sample sample;
static PosigramModel shared;

static PosigramModel learn(Job *job) {
  PosigramLearner *learner;
  PosigramModel model;
  size_t size;
  OK(posigram_learner_create(job->block, job->memory, NULL, &learner));
  for (int round = 0; round < 4; round++) {
    OK(posigram_learner_feed_many(learner, sample.symbols, sample.length));
    OK(posigram_learner_model(learner, &model));
  }
  OK(posigram_model_save(&model, NULL, 0, job->saved, sizeof job->saved, &size));
  return model;
}

static void *work(void *job) {
  PosigramMonitor monitor;
  OK(posigram_monitor_init(&monitor, &shared));
  for (size_t i = 0; i < sample.length; i++) {
    PosigramSymbol symbol = sample.symbols[i];
    OK(symbol == POSIGRAM_END_OF_TRACE ? posigram_monitor_end(&monitor)
                                       : posigram_monitor_push(&monitor, symbol));
  }
  learn(job);
  return NULL;
}

int main(void) {
  static Job alone[2], together[2];
  pthread_t threads[2];
  read_sample(&sample);
  for (int i = 0; i < 2; i++) {
    alone[i].memory = together[i].memory = 8192 << i;
    shared = learn(&alone[i]);
  }
  for (int i = 0; i < 2; i++) CHECK(!pthread_create(&threads[i], NULL, work, &together[i]));
  for (int i = 0; i < 2; i++) {
    CHECK(!pthread_join(threads[i], NULL));
    CHECK(!memcmp(alone[i].saved, together[i].saved, sizeof alone[i].saved));
  }
  return 0;
}
