#include "envs/cuda/device_game.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "envs/core/game_types.h"
#include "envs/core/level_cache.h"

namespace gridcade::cuda {
namespace {

// What a block may have without asking for more.
constexpr int kSharedBytes = 48 * 1024;
constexpr int kMaxSlotsPerBlock = 64;

const char* KernelFor(const ObsOptions& options) {
  switch (options.kind) {
    case ObsKind::kRgb:
      throw std::invalid_argument("obs=rgb is drawn only on the CPU");
    case ObsKind::kSparse:
      return "observe_sparse";
    case ObsKind::kObjects:
      return "observe_objects";
    default:
      return options.view != 0 || options.common ? "observe_square" : "observe_field";
  }
}

std::vector<uint16_t> BitOfEachCell(const PlanesShape& shape, bool channels_last) {
  std::vector<uint16_t> bits(shape.cells());
  for (int channel = 0; channel < shape.channels; ++channel) {
    for (int place = 0; place < shape.height * shape.width; ++place) {
      const int cell = channels_last ? place * shape.channels + channel
                                     : channel * shape.height * shape.width + place;
      bits[cell] =
          static_cast<uint16_t>(shape.BitOf(channel, place % shape.width, place / shape.width));
    }
  }
  return bits;
}

}  // namespace

DeviceTask::DeviceTask(const Description& game, const EnvSettings& settings,
                       std::map<std::string, std::weak_ptr<DeviceMemory>>& others)
    : task_{static_cast<const EpisodeRules&>(settings)} {
  const auto upload = [&](Choices& choices) {
    if (!choices.list) return;
    choices.list = lists_.emplace_back(std::span(choices.list, choices.count)).get<int64_t>();
  };
  upload(task_.rules.levels);
  std::ranges::for_each(task_.rules.choices, upload);

  VisitGame(game, [&]<class G>(G) {
    if constexpr (GameWithLevels<G>) {
      const GameSetup<G> setup = SetupFor<G>(settings);
      built_in_ = DeviceMemory(std::span(&setup.level, 1));
      const Choices& ids = settings.levels;
      if (ids.At(0) == kNoLevel || ids.count > kMaxCachedLevels) return;
      std::weak_ptr<DeviceMemory>& shared = others[settings.options.at("levels")];
      table_ = shared.lock();
      if (table_) return;
      std::vector<typename G::Level> levels(ids.count);
      for (int64_t i = 0; i < ids.count; ++i) levels[i] = G::GenerateLevel(ids.At(i));
      shared = table_ = std::make_shared<DeviceMemory>(std::span(levels));
    }
  });
  task_.levels = {built_in_.get(), table_ ? table_->get() : nullptr, task_.rules.levels};
}

DeviceObserver::DeviceObserver(const Observer& observer, const ObsOptions& options)
    : kernel_(observer.game().description.name, KernelFor(options)) {
  const Description& game = observer.game().description;
  launch_.obs_bytes = static_cast<int>(observer.bytes());
  launch_.options = options;
  launch_.roles = RoleMerger(game);
  launch_.sparse = SparseWriter(options.common ? kCommonSpaces : game);
  if (options.kind == ObsKind::kPlanes) {
    const std::vector<uint16_t> bits = BitOfEachCell(observer.planes(), options.channels_last);
    bit_of_cell_ = DeviceMemory(std::span(bits));
    launch_.bit_of_cell = bit_of_cell_.get<uint16_t>();
  }
  if (options.kind == ObsKind::kPlanes || options.kind == ObsKind::kPacked) {
    // An odd number of words, so that the threads of a warp use different banks.
    launch_.shared_stride = ((observer.planes().packed_bytes() + 3) / 4 | 1) * 4;
    launch_.slots_per_block = static_cast<int>(std::bit_floor<unsigned>(
        std::min(kMaxSlotsPerBlock, kSharedBytes / launch_.shared_stride)));
  }
}

void DeviceObserver::Write(const Run& run, Strided<void> states, Strided<RowKeys> rows,
                           uint8_t* out, Stream stream, std::array<const bool*, 2> chosen) const {
  ObserveLaunch launch = launch_;
  launch.run = run;
  launch.states = static_cast<const char*>(states.first);
  launch.state_stride = states.stride;
  launch.rows = static_cast<const char*>(rows.first);
  launch.rows_stride = rows.stride;
  launch.chosen = chosen;
  launch.out = out;
  const int slots = launch.slots_per_block;
  slots == 0 ? kernel_.Launch(launch, stream)
             : kernel_.Launch(launch, stream, slots, kObserveThreads, slots * launch.shared_stride);
}

}  // namespace gridcade::cuda
