#include "envs/picks.h"

#include <stdexcept>

#include "envs/base/text.h"

namespace gridcade {
namespace {

// Calls `check(slot, value)` for each value that will be used. It returns what is wrong, if
// anything.
void CheckEach(std::string_view name, const ResetRequest::Values& values,
               const ResetRequest& request, int num_envs, const auto& check) {
  if (std::ssize(values) != num_envs) {
    throw std::invalid_argument(
        Concat(name, " has ", values.size(), " entries for ", num_envs, " slots"));
  }
  for (int slot = 0; slot < num_envs; ++slot) {
    const std::optional<int64_t> value = values[slot];
    if (!value || (!request.mask.empty() && !request.mask[slot])) continue;
    if (const std::string fault = check(slot, *value); !fault.empty()) {
      throw std::invalid_argument(
          Concat(name, num_envs > 1 ? Concat('[', slot, ']') : "", " is ", *value, "; ", fault));
    }
  }
}

std::string FaultOfLevelId(const EnvSettings& settings, int64_t id) {
  constexpr size_t kLongestQuote = 60;
  const auto levels = settings.options.find("levels");
  if (levels == settings.options.end()) {
    return "level_id picks from the option levels, which is not set";
  }
  if (settings.levels.IndexOf(id)) return "";
  return Concat("it must be in levels, which is ", levels->second.substr(0, kLongestQuote),
                levels->second.size() > kLongestQuote ? "..." : "");
}

}  // namespace

RequestedPicks::RequestedPicks(const ResetRequest& request, const Engine& engine)
    : level_ids_(request.level_ids) {
  if (!level_ids_.empty()) {
    CheckEach("level_id", level_ids_, request, engine.num_envs(),
              [&](int slot, int64_t id) { return FaultOfLevelId(engine.settings_of(slot), id); });
  }
  for (const auto& given : request.options) {
    const auto& name = given.first;  // Clang 14 cannot capture a structured binding.
    const auto& values = given.second;
    auto by_game = engine.games().EpisodeOptions(name);
    CheckEach(name, values, request, engine.num_envs(), [&](int slot, int64_t value) {
      const std::optional<Option>& own = by_game[slot % by_game.size()];
      if (!own) engine.games().RefuseOption(slot, name);
      const Option& option = *own;
      const bool has_level = engine.settings().options.contains("layout_text") ||
                             (!level_ids_.empty() && level_ids_[slot]);
      if (option.picks_level() && has_level) return Concat("layout or level_id gives the level");
      if (value >= option.min && value <= option.max) return std::string();
      return Concat("it must be from ", option.min, " to ", option.max);
    });
    columns_.push_back({std::move(by_game), values});
  }
}

std::optional<Picks> RequestedPicks::For(int slot) const {
  Picks picks = {.level_id = level_ids_.empty() ? std::nullopt : level_ids_[slot]};
  bool any = picks.level_id.has_value();
  for (const Column& column : columns_) {
    const std::optional<int64_t> value = column.values[slot];
    const std::optional<Option>& option = column.by_game[slot % column.by_game.size()];
    if (!value || !option) continue;
    any = true;
    if (option->picks_level()) {
      picks.level_id = value;
    } else {
      picks.options[option->index] = static_cast<int32_t>(*value);
    }
  }
  return any ? std::optional(picks) : std::nullopt;
}

}  // namespace gridcade
