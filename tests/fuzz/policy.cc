// An input is an arena's number, and the text of a PolicySketch or else a file's own bytes.
#include <cstring>
#include <limits>
#include <map>
#include <vector>

#include "agents/learn/policy_file.h"
#include "agents/learn/search.h"
#include "envs/base/hash.h"
#include "envs/buffers.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/policy_sketch.h"

namespace gridcade::fuzz {
namespace {

using Json = nlohmann::json;

constexpr int kSteps = 8;
constexpr int kPlaysPerSearch = 4;

// The value itself, or one at any depth inside it.
Json& AnyPart(Json& value, Rng& rng) {
  if (!value.is_structured() || value.empty() || rng.Chance(1, 12)) return value;
  return AnyPart(*std::next(value.begin(), rng.Below(value.size())), rng);
}

void Change(Json& whole, Rng& rng) {
  static const Json odd = Json::parse(R"([null, true, [], {}, "", "0", "-1", "3", "1:9", "true",
      "F32", "F64", "I8", 0, 1, -1, 0.5, 16, 32, 4096, 2147483647, 4294967312, 1e30, -1e30,
      9223372036854775807, 18446744073709551615])");
  const Json other = AnyPart(whole, rng);
  Json& part = AnyPart(whole, rng);
  if (part.is_structured() && !part.empty()) {
    part.erase(std::next(part.begin(), rng.Below(part.size())));
  } else if (part.is_number_unsigned() && rng.Chance(1, 2)) {
    part = part.get<uint64_t>() + (rng.Between(-4, 4) << rng.Below(5));
  } else {
    part = rng.Chance(1, 3) ? other : odd[rng.Below(odd.size())];
  }
}

// The upper half of a double that is one of these is extreme too.
void ChangeWeight(std::string& data, Rng& rng) {
  using Limits = std::numeric_limits<float>;
  constexpr std::array kExtremes = {Limits::max(),      Limits::lowest(),    Limits::denorm_min(),
                                    Limits::infinity(), Limits::quiet_NaN(), 0.0F};
  const size_t at = sizeof(float) * rng.Below(data.size() / sizeof(float) + 1);
  data.resize(std::max(data.size(), at + sizeof(float)));
  std::memcpy(&data[at], &kExtremes[rng.Below(kExtremes.size())], sizeof(float));
}

// Null if it is refused.
learn::SharedPolicy Accepted(std::string_view body, const Description& game) {
  std::string file(body);
  try {
    if (const auto sketch = PolicySketch::Read(body)) file = sketch->File();
  } catch (const Json::exception&) {
    return nullptr;
  }
  try {
    return learn::ParsePolicy(file, "the file", game);
  } catch (const std::invalid_argument&) {
    return nullptr;
  }
}

void PlayWith(const learn::SharedPolicy& policy, const Arena& arena, Rng& rng) {
  static std::map<const Arena*, std::unique_ptr<Engine>> engines;
  std::unique_ptr<Engine>& engine = engines[&arena];
  if (!engine) engine = MakeEngine(arena.game->description.name, arena.options(), {});
  try {
    policy->RequireField(engine->field());
  } catch (const std::invalid_argument&) {
    return;
  }
  const Buffers buffers(*engine, Buffers::Obs::kLeftOut);
  engine->Reset({.seeds = {rng.Next()}});
  learn::Memory memory;
  for (int step = 0; step < kSteps && !engine->ended(0); ++step) {
    const bool searches = step == 0 && rng.Chance(1, kPlaysPerSearch);
    const void* const state = engine->state(0);
    const Action action =
        searches ? learn::Search(*policy, state, engine->status(0), rng.Next(), memory).Choose()
                 : policy->Forward(state, {}, &memory).likeliest();
    engine->Step({&action, 1}, buffers.outputs());
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  Rng rng(seed);
  if (size == 0 || rng.Chance(1, 4)) return LLVMFuzzerMutate(data, size, max_size);
  std::optional<PolicySketch> sketch = PolicySketch::Read(AsText(data + 1, size - 1));
  if (!sketch) return LLVMFuzzerMutate(data, size, max_size);
  if (rng.Chance(1, 3)) {
    ChangeWeight(sketch->data, rng);
  } else {
    Change(rng.Chance(1, 2) ? sketch->header : sketch->run, rng);
  }
  return ReplaceBody(sketch->Text(), data, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view input = AsText(data, size);
  const Arena& arena = ArenaOf(input);
  Rng rng(HashBytes(input));
  if (const auto policy = Accepted(input.substr(1), arena.game->description)) {
    PlayWith(policy, arena, rng);
  }
  return 0;
}

}  // namespace gridcade::fuzz
