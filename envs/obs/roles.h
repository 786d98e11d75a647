// The `common` option: a plane writer that passes each plane on as its roles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "envs/core/common.h"
#include "envs/obs/bit_planes.h"
#include "envs/obs/view.h"

namespace gridcade {

// `Writer` is a plane writer with the common channels.
template <class G, class Writer>
class RoleWriter {
 public:
  RoleWriter(const FieldShape& field, Writer& out) : field_(field), out_(out) {
    if constexpr ((G::kDescription.roles() & role::kExits) == 0) OpenTheField();
  }

  void Cell(int channel, int x, int y) {
    if (!Contains(field_, x, y)) return;
    begun_ |= RolesOf(channel);
    for (unsigned roles = RolesOf(channel); roles != 0; roles &= roles - 1) {
      out_.Cell(std::countr_zero(roles), x, y);
    }
  }
  // A writer takes rows only for a plane that is still empty.
  void Rows(int channel, std::span<const BitRow> rows, int top = 0) {
    rows = rows.first(std::min<size_t>(rows.size(), field_.height - top));
    for (unsigned roles = RolesOf(channel); roles != 0; roles &= roles - 1) {
      const int role = std::countr_zero(roles);
      (begun_ >> role) & 1 ? CellByCell(role, rows, top) : out_.Rows(role, rows, top);
    }
    begun_ |= RolesOf(channel);
  }
  void Gauge(int gauge, int value, int max) { out_.Gauge(gauge, value, max); }
  void Focus(int /*x*/, int /*y*/) {}

 private:
  static constexpr unsigned RolesOf(int channel) { return G::kDescription.channels[channel].roles; }

  GRIDCADE_NOINLINE void CellByCell(int role, std::span<const BitRow> rows, int y) {
    for (BitRow row : rows) {
      for (; row != 0; row &= row - 1) out_.Cell(role, std::countr_zero(row), y);
      ++y;
    }
  }

  // A game with no maze has a way out wherever it has a key and the field goes on.
  void OpenTheField() {
    static constexpr unsigned kGameKeys = [] {
      unsigned keys = 0;
      for (const Named& action : G::kDescription.actions) keys |= KeysOf(action);
      return keys;
    }();
    const auto open = [&](unsigned exit, BitRow columns, int top, int count) {
      if ((kGameKeys & exit) == 0) return;
      std::array<BitRow, kMaxSide> rows;
      rows.fill(columns);
      out_.Rows(std::countr_zero(exit), std::span(rows).first(count), top);
    };
    const BitRow all = FirstBits(field_.width);
    const int closed_x = !field_.wraps_x;
    const int closed_y = !field_.wraps_y;
    open(role::kExitUp, all, closed_y, field_.height - closed_y);
    open(role::kExitLeft, all >> closed_x << closed_x, 0, field_.height);
    open(role::kExitDown, all, 0, field_.height - closed_y);
    open(role::kExitRight, all >> closed_x, 0, field_.height);
  }

  FieldShape field_;
  Writer& out_;
  unsigned begun_ = 0;  // The roles that have been written to.
};

// `out` has the common channels, and a field that is at least the game's.
template <class G>
void ObserveRoles(const typename G::State& state, BitPlanes& out) {
  RoleWriter<G, BitPlanes> writer(G::FieldOf(state), out);
  G::Observe(state, writer);
}

// The same for the square around the player.
template <class G>
void ObserveRolesInView(const typename G::State& state, int side, auto& out) {
  FocusFinder focus;
  G::Observe(state, focus);
  ViewWriter view(G::FieldOf(state), focus, side, out);
  RoleWriter<G, decltype(view)> writer(G::FieldOf(state), view);
  G::Observe(state, writer);
}

}  // namespace gridcade
