// The last few things that happened, kept in a State so that any frame can be drawn from the state
// alone. Rules write events and never read them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "envs/core/game.h"

namespace gridcade {

// Kind is the game's enum of events. It starts with kNone and ends with kCount.
template <class Kind>
struct Event {
  uint32_t step = 0;  // The low bits of Status::steps when it happened.
  int16_t x = 0;      // In the game's own unit.
  int16_t y = 0;
  int16_t value = 0;  // Points paid, or whatever else the kind needs.
  Kind kind = Kind::kNone;

  // Steps since it happened: 0 in the state that its step produced.
  constexpr uint32_t Age(const Status& status) const {
    return static_cast<uint32_t>(status.steps) - step;
  }

  void Fields(auto& field) {
    field("step", step);
    field("x", x);
    field("y", y);
    field("value", value);
    field("kind", kind, 0, static_cast<int>(Kind::kCount) - 1);
  }
};

// When it is full, a new event replaces the oldest.
template <class Kind, int Capacity>
struct RecentEvents {
  std::array<Event<Kind>, Capacity> ring{};
  uint8_t next = 0;
  // Each kind's count wraps round. Only its change in a step is used, so snapshots leave it out.
  std::array<uint8_t, static_cast<size_t>(Kind::kCount)> tallies{};

  constexpr void Tally(Kind kind) { ++tallies[static_cast<size_t>(kind)]; }

  constexpr void Add(const Status& status, Kind kind, int x, int y, int value = 0) {
    Tally(kind);
    ring[next] = {static_cast<uint32_t>(status.steps), static_cast<int16_t>(x),
                  static_cast<int16_t>(y), static_cast<int16_t>(value), kind};
    next = static_cast<uint8_t>((next + 1) % Capacity);
  }

  void Fields(auto& field) {
    field("ring", ring);
    field("next", next, 0, Capacity - 1);
  }
};

// How often each thing happened in a step: a life lost, a stage cleared, and then
// Description::events.
inline constexpr int kFirstGameEvent = 2;
using EventCounts = std::array<uint8_t, kFirstGameEvent + kMaxGameEvents>;

// Numbers that go up by one with each event, and wrap round.
template <AnyGame G>
constexpr void WriteTallies(const typename G::State& state, EventCounts& tallies) {
  const Status& status = state.status;
  tallies = {};
  tallies[0] = static_cast<uint8_t>(-status.lives);
  tallies[1] = static_cast<uint8_t>(int64_t{status.late_stages} + status.stage);
  if constexpr (!G::kDescription.events.empty()) {
    static_assert(sizeof(state.events.tallies) == G::kDescription.events.size() + 1);
    std::copy(state.events.tallies.begin() + 1, state.events.tallies.end(),
              tallies.begin() + kFirstGameEvent);
  }
}

// Turns the tallies after a step into what happened in it.
constexpr void SubtractTallies(const EventCounts before, EventCounts& tallies) {
  for (size_t kind = 0; kind < tallies.size(); ++kind) tallies[kind] -= before[kind];
  // A game may also give lives.
  if (static_cast<int8_t>(tallies.front()) < 0) tallies.front() = 0;
}

}  // namespace gridcade
