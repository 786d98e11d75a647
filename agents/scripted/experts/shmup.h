// The planning that the experts of both shooting games share. An expert says what each cell will
// be worth in each of the next steps, and this finds the most valuable flight through them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "agents/scripted/experts/stickiness.h"
#include "envs/base/platform_simd.h"
#include "envs/core/list.h"
#include "envs/shmup/actions.h"
#include "envs/shmup/layer.h"

namespace gridcade::shmup {

// A value for each of the ship's moves.
using MoveValues = std::array<int, kMoves>;

// Ties go to the first, which is to stay.
inline Action BestMove(const MoveValues& values) {
  return static_cast<Action>(std::max_element(values.begin(), values.end()) - values.begin());
}

template <int Width, int Height, int Steps>
class FlightPlanner {
 public:
  static constexpr int kPacket = 8;  // Cells that are worked on at once.
  static constexpr int kColumns = (Width + kPacket - 1) / kPacket * kPacket;
  using Row = std::array<int16_t, kColumns>;
  using ValueMap = std::array<Row, Height>;
  using Cells = Layer<Width, Height>;

  // The worth of being hit in the last step. Each earlier step is worse by kSoonerValue.
  static constexpr int kHitValue = -1500;
  static constexpr int kSoonerValue = -200;

  // What it costs to be in each cell for a step: the weighted distance from `goal`.
  static ValueMap Attraction(Cell goal, int per_column, int per_row) {
    Row across;
    for (int x = 0; x < kColumns; ++x) across[x] = -per_column * std::abs(x - goal.x);
    ValueMap map;
    for (int y = 0; y < Height; ++y) {
      for (int x = 0; x < kColumns; ++x) map[y][x] = across[x] - per_row * std::abs(y - goal.y);
    }
    return map;
  }

  FlightPlanner(Cell ship, const ValueMap& every_step) : ship_(ship) { worth_.fill(every_step); }

  // The rows in which the ship can end a step.
  int FirstRow(int step) const { return std::max(ship_.y - step - 1, kShipTopRow); }
  int LastRow(int step) const { return std::min(ship_.y + step + 1, Height - 1); }

  // Steps count from 0, the one that is being decided.
  void Reward(int step, Cell cell, int value) {
    if (Contains(kField, cell)) worth_[step][cell.y][cell.x] += value;
  }

  void Reward(int step, const Cells& cells, int value) {
    static constexpr auto kBitsOfByte = [] {
      std::array<std::array<int16_t, kPacket>, 1 << kPacket> table{};
      for (int byte = 0; byte < 1 << kPacket; ++byte) {
        for (int bit = 0; bit < kPacket; ++bit) table[byte][bit] = (byte >> bit) & 1;
      }
      return table;
    }();
    for (int y = FirstRow(step); y <= LastRow(step); ++y) {
      for (int x = 0; x < kColumns; x += kPacket) {
        const Packet bits = PacketAt(kBitsOfByte[static_cast<uint8_t>(cells.rows[y] >> x)].data());
        const Packet sum = PacketAt(&worth_[step][y][x]) + bits * static_cast<int16_t>(value);
        std::memcpy(&worth_[step][y][x], &sum, sizeof(sum));
      }
    }
  }

  // Cells in which the ship must not end this step.
  Cells& danger(int step) { return danger_[step]; }

  void Avoid(int step, Hop thing) {
    for (const Cell cell : {thing.from, thing.to}) {
      if (Contains(kField, cell)) danger_[step].Add(cell);
    }
    if (step == 1 && Distance(thing.from, ship_) <= 2) NoteRepeatsThatTouch(thing);
    if (step > 0 || Distance(thing.from, ship_) > 1) return;
    // Crossing at a corner depends on where the ship comes from, which only step 0 knows.
    for (const Cell direction : kDirections) {
      const Hop flight = Fly(kField, ship_, direction);
      if (Touches(flight, thing)) danger_[0].Add(flight.to);
    }
  }

  template <int Capacity>
  void Avoid(const List<Mover, Capacity>& bullets) {
    for (Mover bullet : bullets) {
      for (int step = 0; step < Steps && Contains(kField, bullet.cell()); ++step) {
        const Cell from = bullet.cell();
        bullet = bullet.After(1);
        Avoid(step, {from, bullet.cell()});
      }
    }
  }

  // The value of the best flight that starts with each move. It can be called only once.
  MoveValues Solve(Stickiness stickiness) && {
    for (int step = 0; step < Steps; ++step) {
      Reward(step, danger_[step], HitValue(step));
    }
    return stickiness.none() ? SolveSure() : SolveSticky(stickiness);
  }

 private:
  static constexpr FieldShape kField = {Width, Height};
  using Packet = Simd<int16_t, kPacket * sizeof(int16_t)>;

  static Packet PacketAt(const int16_t* cells) {
    Packet packet;
    std::memcpy(&packet, cells, sizeof(packet));
    return packet;
  }

  static int HitValue(int step) { return kHitValue + (Steps - 1 - step) * kSoonerValue; }

  void NoteRepeatsThatTouch(Hop thing) {
    for (int move = 0; move < kMoves; ++move) {
      const Cell first = Fly(kField, ship_, kDirections[move]).to;
      repeat_touches_[move] |= Touches(Fly(kField, first, kDirections[move]), thing);
    }
  }

  int ValueAfter(int move, const ValueMap& values) const {
    const Cell cell = Fly(kField, ship_, kDirections[move]).to;
    return values[cell.y][cell.x];
  }

  MoveValues SolveSure() {
    for (int step = Steps - 2; step >= 0; --step) AddBestSequel(step);
    MoveValues values;
    for (int move = 0; move < kMoves; ++move) values[move] = ValueAfter(move, worth_[0]);
    return values;
  }

  // A cell's value now depends on the move that led to it, since the next step may repeat that.
  MoveValues SolveSticky(Stickiness stickiness) const {
    std::array<ValueMap, kMoves> arrivals;
    arrivals.fill(worth_.back());
    for (int step = Steps - 2; step >= 0; --step) {
      if (step == 0) ChargeCrossings(arrivals);
      const int first = FirstRow(step);
      const int last = LastRow(step);
      std::array<ValueMap, kMoves> sequels;
      ValueMap best;
      for (int y = first; y <= last; ++y) {
        best[y].fill(INT16_MIN);
        for (int move = 0; move < kMoves; ++move) {
          sequels[move][y] = PullBack(arrivals[move], kDirections[move], y);
          for (int x = 0; x < kColumns; ++x) best[y][x] = Larger(best[y][x], sequels[move][y][x]);
        }
      }
      for (int move = 0; move < kMoves; ++move) {
        for (int y = first; y <= last; ++y) {
          for (int x = 0; x < kColumns; ++x) {
            arrivals[move][y][x] =
                worth_[step][y][x] + stickiness.Mean(best[y][x], sequels[move][y][x]);
          }
        }
      }
    }
    MoveValues values;
    for (int move = 0; move < kMoves; ++move) values[move] = ValueAfter(move, arrivals[move]);
    return values;
  }

  // Adds the crossings at a corner that a repeat of the first move would make. The cells of step 1
  // don't show them, and a ship that is sure of its moves has time to see them coming.
  void ChargeCrossings(std::array<ValueMap, kMoves>& arrivals) const {
    for (int move = 0; move < kMoves; ++move) {
      const Cell first = Fly(kField, ship_, kDirections[move]).to;
      const Cell second = Fly(kField, first, kDirections[move]).to;
      if (repeat_touches_[move] && !danger_[1].Has(second)) {
        arrivals[move][second.y][second.x] += HitValue(1);
      }
    }
  }

  static int16_t Larger(int16_t one, int16_t other) { return one > other ? one : other; }

  // Gives each cell in row `y` the value, in `after`, of the cell that a move leads to.
  static Row PullBack(const ValueMap& after, Cell direction, int y) {
    const Row& row = after[std::clamp(y + direction.y, kShipTopRow, Height - 1)];
    Row before = row;
    if (direction.x < 0) std::copy_n(row.begin(), Width - 1, before.begin() + 1);
    if (direction.x > 0) std::copy_n(row.begin() + 1, Width - 1, before.begin());
    return before;
  }

  // Adds to each cell the most that one of its neighbours is worth in the step after.
  void AddBestSequel(int step) {
    const ValueMap& next = worth_[step + 1];
    const int first = FirstRow(step);
    const int last = LastRow(step);
    // Each row has the best of three, with the side columns repeated beyond the field.
    std::array<std::array<int16_t, kColumns + 2>, Height> best;
    for (int y = first; y <= last; ++y) {
      const Row& above = next[std::max(y - 1, kShipTopRow)];
      const Row& below = next[std::min(y + 1, Height - 1)];
      for (int x = 0; x < kColumns; ++x)
        best[y][x + 1] = Larger(Larger(above[x], next[y][x]), below[x]);
      best[y][0] = best[y][1];
      best[y][Width + 1] = best[y][kColumns + 1] = best[y][Width];
    }
    for (int y = first; y <= last; ++y) {
      for (int x = 0; x < kColumns; ++x) {
        worth_[step][y][x] += Larger(Larger(best[y][x], best[y][x + 1]), best[y][x + 2]);
      }
    }
  }

  Cell ship_;
  std::array<ValueMap, Steps> worth_;
  std::array<Cells, Steps> danger_{};
  std::array<bool, kMoves> repeat_touches_{};  // Whether making a move twice ends in a hit.
};

// Adds the cells from which a shot would hit one of `targets`, in the step before which it has
// flown for `flown` steps, and by the end of which it has drifted by `columns`. Rows above `top`
// are left out.
template <int Width, int Height>
void AddFiringCells(Layer<Width, Height>& cells, const Layer<Width, Height>& targets, int flown,
                    int columns = 0, int top = 0) {
  for (int rows = 1; rows <= kShotRowsPerStep; ++rows) {
    const int range = flown * kShotRowsPerStep + rows;
    for (int y = std::max(range, top); y < Height; ++y) {
      cells.rows[y] |= targets.rows[y - range] >> std::max(columns, 0) << std::max(-columns, 0);
    }
  }
}

}  // namespace gridcade::shmup
