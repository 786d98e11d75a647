// Lets other Python threads run during native work.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

#include "envs/base/platform.h"

namespace gridcade::python {

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    if (thread_) Retake();
  }

  // Throws KeyboardInterrupt after a Ctrl-C. Cheap enough to call on every step.
  void CheckSignals() {
    constexpr std::chrono::milliseconds kBetweenChecks{50};
    const Clock::time_point now = Clock::now();
    if (last_check_ == Clock::time_point()) last_check_ = now;
    if (now - last_check_ < kBetweenChecks) return;
    last_check_ = now;
    Retake();
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    thread_ = PyEval_SaveThread();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // An exiting Python ends a daemon thread that asks for the GIL by unwinding its stack, which
  // would abort the process in our destructors. Such a thread sleeps here instead.
  GRIDCADE_NOINLINE void Retake() {
    struct SleepIfUnwound {
      bool armed = true;
      ~SleepIfUnwound() {
        if (!armed) return;
        while (true) std::this_thread::sleep_for(std::chrono::hours(1));
      }
    } guard;
    PyEval_RestoreThread(thread_);
    guard.armed = false;
    thread_ = nullptr;
  }

  PyThreadState* thread_ = PyEval_SaveThread();
  Clock::time_point last_check_;
};

}  // namespace gridcade::python
