#include "envs/pure/pure_game.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <numeric>
#include <stdexcept>

#include "envs/base/hash.h"
#include "envs/base/text.h"
#include "envs/core/snapshot.h"
#include "envs/pure/seal.h"

namespace gridcade::pure {
namespace {

struct Games {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<PureGame>, std::less<>> by_spec;
  // These are kept so that a program whose game nobody holds doesn't remake it at every step.
  std::array<std::shared_ptr<PureGame>, 8> last_made;
};
// Never freed, since JAX's threads may outlast the statics.
Games& games = *new Games();

std::string WhatIsWrong(const Engine& engine, Fault fault) {
  // Python sends the lowest value in the place of one that doesn't fit.
  const std::string value =
      fault.value() == INT32_MIN ? "beyond 32 bits" : std::to_string(fault.value());
  switch (fault.kind()) {
    case Fault::kAction:
      return Concat("the action is ", value, "; ", ActionsOf(engine.spaces()));
    case Fault::kZeros:
      return "the state is zeros; a state comes from reset, step or from_snapshot";
    case Fault::kForeign:
      return Concat(
          "the state is not one of this ", engine.game().name,
          " environment's: it has another game, field or Gridcade release, or is damaged");
    case Fault::kDamaged:
      return "the state's data has been changed; it can only be copied, or chosen whole";
    case Fault::kTooLarge:
      return "the state's score, time or level is too large for 32 bits";
    case Fault::kMaxSteps:
      return Concat("max_steps_in_episode is ", value, "; it must be at least 1");
    case Fault::kNumLevels:
      if (fault.value() > 0) {
        return Concat("num_levels is ", value, "; this environment has no generated levels");
      }
      return Concat("num_levels is ", value, "; it must be 0, for the built-in level, or more");
    case Fault::kFirstLevel:
      return Concat("first_level is ", value, "; levels must be from 0 to ", INT32_MAX - 1);
    case Fault::kUnusedFirstLevel:
      return Concat("first_level is ", value, ", but num_levels is 0, which is the built-in level");
    default:
      break;
  }
  const std::vector<Option> options = OptionsOf(engine.entry());
  const Option& option = *std::ranges::find_if(options, [&](const Option& each) {
    return each.type == OptionType::kDrawn && each.index == fault.kind() - Fault::kFirstOption;
  });
  return Concat(option.name, " is ", value, "; it must be from ", option.min, " to ", option.max);
}

void Expect(bool holds) {
  if (!holds) throw std::invalid_argument("the call's arrays don't fit the environment");
}

}  // namespace

std::shared_ptr<PureGame> PureGame::For(std::string_view game, const Options& options,
                                        PainterFactory make_painter) {
  const GameTable& entry = FindGame(game);
  const Options canonical = ReadSettings(entry, options).options;
  std::string spec = entry.id();
  for (const auto& [name, value] : canonical) spec += Concat('\0', name, '\0', value);
  return FromSpec(spec, make_painter);
}

std::shared_ptr<PureGame> PureGame::FromSpec(std::string_view spec, PainterFactory make_painter) {
  const std::lock_guard lock(games.mutex);
  if (const auto found = games.by_spec.find(spec); found != games.by_spec.end()) {
    if (std::shared_ptr<PureGame> game = found->second.lock()) return game;
  }
  const std::vector<std::string_view> parts = Split(spec, '\0');
  Options options;
  for (size_t at = 2; at < parts.size(); at += 2) options.emplace(parts[at - 1], parts[at]);
  std::shared_ptr<PureGame> game(new PureGame(spec, parts.front(), options, make_painter));
  std::rotate(games.last_made.begin(), games.last_made.begin() + 1, games.last_made.end());
  games.last_made.back() = game;
  std::erase_if(games.by_spec, [](const auto& entry) { return entry.second.expired(); });
  games.by_spec[game->spec()] = game;
  return game;
}

PureGame::PureGame(std::string_view spec, std::string_view game, const Options& options,
                   PainterFactory make_painter)
    : spec_(spec), engine_(game, RowsOfMatch(FindGame(game), options), options, make_painter) {
  const EnvSettings& given = settings();
  constants_.step = static_cast<const StepOptions&>(given);
  constants_.step.max_episode_steps = INT64_MAX;
  for (const Option& option : OptionsOf(engine_.entry())) {
    if (option.type != OptionType::kDrawn) continue;
    constants_.ranges[option.index] = {static_cast<int32_t>(option.min),
                                       static_cast<int32_t>(option.max)};
    ++constants_.num_options;
  }
  constants_.has_levels = engine_.entry().has_levels() && !given.options.contains("layout_text");
  if (given.events) constants_.info_columns += std::ssize(EventsOf(description()));
  constants_.num_actions = engine_.spaces().num_actions();
  for (int action = 0; action < constants_.num_actions; ++action) {
    constants_.own_actions[action] = engine_.OwnAction(0, static_cast<Action>(action));
  }
  LayOutStates();
}

void PureGame::LayOutStates() {
  constexpr size_t kBlockBytes = kBlockWords * sizeof(uint32_t);
  const size_t bytes = engine_.stepper().slot_bytes();
  constants_.body_words = static_cast<int>((bytes + kBlockBytes - 1) / kBlockBytes * kBlockWords);
  constants_.state_words = constants_.body_words + kSealWords;

  member_bits_.resize(constants_.body_words);
  uint64_t layout = HashBytes(Concat(engine_.entry().id(), ' ', engine_.field().width, ' ',
                                     engine_.field().height, ' ', bytes));
  WalkSlot(engine_.entry(), member_bits_.data(), [&](const Member& member) {
    layout = HashNumber(HashNumber(HashBytes(member.name, layout) + member.min) + member.max);
    return int64_t{-1};
  });
  const size_t slot_bytes = engine_.entry().layout.bytes;  // RowKeys may follow.
  std::ranges::fill(
      std::as_writable_bytes(std::span(member_bits_)).subspan(slot_bytes, bytes - slot_bytes),
      std::byte{0xff});
  for (const uint32_t bits : member_bits_) layout = HashNumber(layout + bits);
  constants_.member_bits = member_bits_.data();
  constants_.tag = static_cast<uint32_t>(layout) | 1;
}

Call PureGame::Bind(std::span<const int64_t> header, std::span<const Array> inputs,
                    std::span<const Array> outputs) const {
  Expect(std::ssize(header) == 2 + constants_.num_options && inputs.size() == 3 &&
         outputs.size() == 8);
  Expect(header[0] >= 0 && header[0] <= static_cast<int>(Operation::kObserve));
  const int64_t count = inputs[1].size;
  if (count > kMaxCount) {
    throw std::invalid_argument(
        Concat("the batch has ", count, " environments; the most is ", kMaxCount));
  }
  Expect(count % rows() == 0);
  Call call = {static_cast<Operation>(header[0]), static_cast<int>(count)};
  call.shape.row = kFirstListParam;
  for (size_t list = 1; list < header.size(); ++list) {
    Expect(header[list] >= 1 && header[list] <= kMaxChoices);
    const auto length = static_cast<int>(header[list]);
    (list == 1 ? call.shape.first_levels : call.shape.choices[list - 2]) = length;
    call.shape.row += length;
  }
  const auto bind = [&]<class T>(T*& pointer, const Array& array, int64_t each) {
    Expect(array.size == count * each);
    pointer = static_cast<T*>(array.data);
  };
  const std::array<int, 3>& shape = engine_.obs_shape();
  bind(call.keys, inputs[0], 2);
  bind(call.actions, inputs[1], 1);
  bind(call.params, inputs[2], call.shape.row);
  bind(call.states, outputs[0], constants_.state_words);
  bind(call.obs, outputs[1], shape[0] * shape[1] * shape[2]);
  bind(call.final_obs, outputs[2], shape[0] * shape[1] * shape[2]);
  bind(call.time, outputs[3], 1);
  bind(call.reward, outputs[4], 1);
  bind(call.terminated, outputs[5], 1);
  bind(call.truncated, outputs[6], 1);
  bind(call.info, outputs[7], constants_.info_columns);
  return call;
}

void PureGame::Run(const Call& call) {
  if (call.count == 0) return;
  std::atomic<uint64_t> first = Fault::kNone;
  const auto work = [&](int begin, int end) {
    const uint64_t own = run_(constants_, engine_.stepper(), levels_, call, begin, end).bits;
    for (uint64_t seen = first; own < seen && !first.compare_exchange_weak(seen, own);) {
    }
  };
  // A second caller at the same time works alone.
  const std::unique_lock lock(engine_mutex_, std::try_to_lock);
  lock ? engine_.ShareSlots(call.count, engine_.step_nanoseconds(), work) : work(0, call.count);
  Fault fault;
  fault.bits = first;
  if (fault) Refuse(call, fault);
}

void PureGame::Refuse(const Call& call, Fault fault) const {
  const std::string where = call.count > 1 ? Concat("in environment ", fault.at(), ", ") : "";
  throw std::invalid_argument(where + WhatIsWrong(engine_, fault));
}

std::string PureGame::Save(std::span<const uint32_t> state) {
  Expect(std::ssize(state) == constants_.state_words);
  if (const Fault fault = CheckSeal(constants_, state.data(), 0)) Refuse({}, fault);
  return engine_.stepper().Save(state.data());
}

void PureGame::Load(std::string_view snapshot, std::span<uint32_t> states) {
  Expect(std::ssize(states) == int64_t{rows()} * constants_.state_words);
  std::vector<int> slots(rows());
  std::iota(slots.begin(), slots.end(), 0);
  const std::lock_guard lock(engine_mutex_);
  engine_.Load(std::vector(rows(), snapshot), slots);
  for (const int slot : slots) {
    uint32_t* const state = &states[size_t{1} * slot * constants_.state_words];
    std::memcpy(state, engine_.slot_bytes(slot), engine_.stepper().slot_bytes());
    Seal(constants_, state);
  }
}

}  // namespace gridcade::pure
