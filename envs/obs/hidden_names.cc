#include "envs/obs/hidden_names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "envs/base/text.h"

namespace gridcade {
namespace {

constexpr std::string_view kAllGauges = "gauges";
constexpr std::string_view kOneGauge = "gauges.";

// Adds the item's bit, and returns its name. Empty if there is none.
std::string_view AddCalled(std::span<const Named> items, std::string_view folded, uint32_t& bits) {
  for (size_t i = 0; i < items.size(); ++i) {
    if (Folded(items[i].name) != folded) continue;
    bits |= uint32_t{1} << i;
    return items[i].name;
  }
  return {};
}

// Adds the bits of any name that `hide` takes, and returns its canonical form, or else nothing.
std::string AddCalled(const Description& game, std::string_view folded, Hidden& hidden) {
  if (folded == kAllGauges) {
    hidden.gauges = FirstBits(static_cast<int>(game.gauges.size()));
    return std::string(kAllGauges);
  }
  if (folded.starts_with(kOneGauge)) {
    const auto gauge = AddCalled(game.gauges, folded.substr(kOneGauge.size()), hidden.gauges);
    return gauge.empty() ? "" : Concat(kOneGauge, gauge);
  }
  const std::string_view plane = AddCalled(game.channels, folded, hidden.planes);
  return std::string(plane.empty() ? AddCalled(game.gauges, folded, hidden.gauges) : plane);
}

}  // namespace

HiddenNames ReadHidden(const Description& game, std::string_view text) {
  constexpr std::string_view kSeparators = "+[]()'\"";
  std::string list(text);
  std::ranges::replace_if(list, [&](char c) { return kSeparators.find(c) != text.npos; }, ',');
  HiddenNames read;
  std::set<std::string> names;
  for (const std::string_view typed : Split(list, ',')) {
    if (Folded(typed).empty()) continue;
    const std::string name = AddCalled(game, Folded(typed), read.hidden);
    if (name.empty()) {
      read.unknown = typed.substr(typed.find_first_not_of(' '));
    } else {
      names.insert(name);
    }
  }
  for (const std::string& name : names)
    read.canonical += (read.canonical.empty() ? "" : "+") + name;
  return read;
}

std::string InWords(const Description& game, Hidden hidden) {
  std::vector<std::string> names;
  const auto add = [&](std::string_view kind, std::span<const Named> items, uint32_t bits) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (bits >> i & 1) names.push_back(Concat(kind, items[i].name));
    }
  };
  add("", game.channels, hidden.planes);
  add("the gauge ", game.gauges, hidden.gauges);
  return ListOf(names);
}

}  // namespace gridcade
