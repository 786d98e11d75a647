#include "envs/base/thread_pool.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "envs/base/platform_system.h"

namespace gridcade {
namespace {

// One thread waits for a condition on atomics; another makes it true and then rings.
class Bell {
 public:
  void Await(std::chrono::microseconds spin_time, const auto& ready) {
    const auto give_up = std::chrono::steady_clock::now() + spin_time;
    while (!ready()) {
      if (std::chrono::steady_clock::now() < give_up) continue;
      std::unique_lock lock(mutex_);
      asleep_ = true;
      wake_.wait(lock, ready);
      asleep_ = false;
    }
  }

  void Ring() {
    if (!asleep_) return;
    // The sleeper holds the lock from checking the condition until it waits.
    {
      const std::lock_guard lock(mutex_);
    }
    wake_.notify_one();
  }

 private:
  std::atomic<bool> asleep_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace

// Each thread has a lane: the same share of the range in every job, which so stays in its cache.
// One that finishes early takes from the other lanes, so a job never waits for a worker to wake.
class ThreadPool::Crew {
 public:
  explicit Crew(std::chrono::microseconds spin_time) : spin_time_(spin_time) {}
  ~Crew() {
    for (const auto& worker : workers_) {
      worker->order = Order::kQuit;
      worker->bell.Ring();
      worker->thread.join();
    }
  }

  bool forked() const { return fork_depth_ != ForkDepth(); }

  void Run(const Job& job) {
    const int helpers = job.threads - 1;
    Hire(helpers);
    job_ = job;
    for (int lane = 0; lane < job.threads; ++lane) lanes_[lane].next = LaneStart(lane);
    for (int i = 0; i < helpers; ++i) {
      workers_[i]->order = Order::kOffered;
      workers_[i]->bell.Ring();
    }
    Drain(0);
    for (int i = 0; i < helpers; ++i) {
      std::atomic<Order>& order = workers_[i]->order;
      Order untaken = Order::kOffered;
      if (!order.compare_exchange_strong(untaken, Order::kIdle)) {
        done_.Await(spin_time_, [&] { return order == Order::kIdle; });
      }
    }
  }

 private:
  enum class Order { kIdle, kOffered, kTaken, kQuit };

  struct alignas(kCacheLineBytes) Worker {
    std::atomic<Order> order = Order::kIdle;
    Bell bell;
    std::thread thread;
  };
  struct alignas(kCacheLineBytes) Lane {
    std::atomic<int> next = 0;
  };

  void Hire(int count) {
    workers_.reserve(count);
    while (static_cast<int>(workers_.size()) < count) {
      auto worker = std::make_unique<Worker>();
      worker->thread =
          std::thread(&Crew::Serve, this, worker.get(), static_cast<int>(workers_.size()) + 1);
      workers_.push_back(std::move(worker));
    }
  }

  void Serve(Worker* worker, int lane) {
    while (true) {
      worker->bell.Await(spin_time_, [&] { return worker->order != Order::kIdle; });
      Order order = Order::kOffered;
      if (worker->order.compare_exchange_strong(order, Order::kTaken)) {
        Drain(lane);
        worker->order = Order::kIdle;
        done_.Ring();
      } else if (order == Order::kQuit) {
        return;
      }
    }
  }

  int LaneStart(int lane) const {
    return static_cast<int>(int64_t{job_.count} * lane / job_.threads);
  }

  void Drain(int own_lane) {
    for (int turn = 0; turn < job_.threads; ++turn) {
      const int lane = (own_lane + turn) % job_.threads;
      const int end = LaneStart(lane + 1);
      for (int begin = 0; (begin = lanes_[lane].next.fetch_add(job_.grain)) < end;) {
        job_.call(job_.work, begin, std::min(begin + job_.grain, end));
      }
    }
  }

  std::array<Lane, kMaxThreads> lanes_;
  std::chrono::microseconds spin_time_;
  int fork_depth_ = ForkDepth();
  Job job_{};
  std::vector<std::unique_ptr<Worker>> workers_;
  Bell done_;
};

ThreadPool::ThreadPool(std::chrono::microseconds spin_time) : spin_time_(spin_time) {}
ThreadPool::~ThreadPool() { AbandonCrewIfForked(); }

void ThreadPool::Share(const Job& job) {
  AbandonCrewIfForked();
  if (!crew_) crew_ = std::make_unique<Crew>(spin_time_);
  crew_->Run(job);
}

// A child has none of the workers and may find their locks held, so it can't even destroy them.
void ThreadPool::AbandonCrewIfForked() {
  if (crew_ && crew_->forked()) {
    [[maybe_unused]] const Crew* leaked = crew_.release();
  }
}

}  // namespace gridcade
