// The threads of a network. Work is cut into tasks in a way that doesn't depend on how many threads
// there are, and each task writes only its own results, so no result depends on it either.
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/thread_pool.h"

namespace gridcade::learn {

constexpr int PiecesOf(int count, int piece) { return (count + piece - 1) / piece; }

class Workers {
 public:
  // Waking a thread is slow, so these wait for longer than a learner works alone between two jobs.
  explicit Workers(int threads) : threads_(threads), pool_(std::chrono::microseconds(500)) {}

  // These sleep soon after a job, since other libraries need the cores between two calls.
  static Workers& OfThisThread(int threads) {
    thread_local Workers workers;
    workers.threads_ = threads;
    return workers;
  }

  int threads() const { return threads_; }

  // Calls `task(i)`, which must not throw, for each i below `count`. A thread takes `grain` at
  // once.
  void ForEach(int count, const auto& task, int grain = 1) {
    pool_.Run(std::min(threads_, PiecesOf(count, grain)), count, grain, [&](int begin, int end) {
      const DenormalsAsZero fast;
      for (int i = begin; i < end; ++i) task(i);
    });
  }

  // These tasks may throw. When all have run, it throws what the first that failed has thrown.
  void ForEachOrThrow(int count, const auto& task) {
    std::vector<std::exception_ptr> errors(count);
    ForEach(count, [&](int index) {
      try {
        task(index);
      } catch (...) {
        errors[index] = std::current_exception();
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  Workers() = default;

  int threads_ = 1;
  ThreadPool pool_;
};

}  // namespace gridcade::learn
