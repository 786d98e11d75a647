#include "envs/cuda/cuda_pure.h"

#include <map>
#include <mutex>
#include <tuple>

#include "envs/cuda/device_game.h"

namespace gridcade::cuda {
namespace {

class DevicePureGame {
 public:
  explicit DevicePureGame(const pure::PureGame& game)
      : game_(game),
        task_(game.description(), game.settings(), tables_),
        observer_(game.layout().observer, game.settings().obs),
        member_bits_(std::span(game.rules().member_bits, game.rules().body_words)),
        whole_(game.rules().follows_objects) {}

  void Run(const pure::Call& call, Stream stream) {
    const std::lock_guard lock(mutex_);
    pure::Fault fault = Try(call, stream);
    if (fault && fault.kind() == pure::Fault::kNeedsGenerator) {
      whole_ = true;
      fault = Try(call, stream);
    }
    if (fault) game_.Refuse(call, fault);
  }

 private:
  pure::Fault Try(const pure::Call& call, Stream stream) {
    PureLaunch launch = {
        .run = {game_.description().rules_version, call.count, 0, 1, watch_.record()},
        .can_generate = whole_,
        .rules = game_.rules(),
        .call = call,
        .levels = task_.task().levels};
    launch.rules.member_bits = member_bits_.get<uint32_t>();
    const auto run = [&](bool advances, bool finishes) {
      launch.advances = advances;
      launch.finishes = finishes;
      (whole_ ? run_whole_ : run_).Launch(launch, stream);
    };
    const auto observe = [&](uint8_t* out, std::array<const bool*, 2> chosen) {
      const size_t stride = launch.rules.state_words * sizeof(uint32_t);
      const char* first = reinterpret_cast<const char*>(call.states);
      observer_.Write(launch.run, {first + game_.layout().state_offset, stride},
                      {first + game_.layout().slot_bytes, stride}, out, stream, chosen);
    };

    check_.Launch(launch, stream);
    watch_.MarkChecked(stream);
    const bool may_end = call.operation == pure::Operation::kStep;
    if (may_end) {
      run(true, false);
      observe(call.final_obs, {call.terminated, call.truncated});
    }
    run(!may_end, true);
    observe(call.obs, {});
    return watch_.Await();
  }

  const pure::PureGame& game_;
  std::map<std::string, std::weak_ptr<DeviceMemory>> tables_;
  DeviceTask task_;
  DeviceObserver observer_;
  DeviceMemory member_bits_;
  bool whole_;
  Kernel check_{game_.description().name, "check_pure"};
  Kernel run_{game_.description().name, "run_pure"};
  Kernel run_whole_{game_.description().name, "run_whole_pure"};
  FaultWatch watch_;
  std::mutex mutex_;
};

// One for each stream, since a fault stops every kernel that shares its record. Like the games,
// they are never freed.
DevicePureGame& OnGpu(const pure::PureGame& game, int device, Stream stream) {
  static std::mutex mutex;
  static auto& games = *new std::map<std::tuple<int64_t, int, Stream>, DevicePureGame>();
  const std::lock_guard lock(mutex);
  return games.try_emplace({game.id(), device, stream}, game).first->second;
}

}  // namespace

void RunPure(const pure::PureGame& game, const pure::Call& call, void* stream) {
  if (call.count == 0) return;
  const int device = DeviceOf(call.states);
  const OnDevice current(device);
  OnGpu(game, device, stream).Run(call, stream);
}

}  // namespace gridcade::cuda
