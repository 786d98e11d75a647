// The planning that the experts of both shooting games share. An expert says what each cell will
// be worth in each of the next steps, and this finds the most valuable flight through them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "envs/shmup/actions.h"
#include "envs/shmup/layer.h"
#include "envs/shmup/list.h"

namespace gridcade::shmup {

// A value for each of the ship's moves.
using MoveValues = Eigen::Array<int, kMoves, 1>;

// Ties go to the first, which is to stay.
inline Action BestMove(const MoveValues& values) {
  return static_cast<Action>(std::max_element(values.begin(), values.end()) - values.begin());
}

template <int Width, int Height, int Steps>
class FlightPlanner {
 public:
  static constexpr int kPacket = 8;  // Cells that are worked on at once.
  static constexpr int kColumns = (Width + kPacket - 1) / kPacket * kPacket;
  using ValueMap = Eigen::Array<int16_t, Height, kColumns, Eigen::RowMajor>;
  using Cells = Layer<Width, Height>;

  // The worth of being hit in the last step. Each earlier step is worse by kSoonerValue.
  static constexpr int kHitValue = -1500;
  static constexpr int kSoonerValue = -200;

  // What it costs to be in each cell for a step: the weighted distance from `goal`.
  static ValueMap Attraction(Cell goal, int per_column, int per_row) {
    Eigen::Array<int16_t, 1, kColumns> across;
    for (int x = 0; x < kColumns; ++x) across(x) = -per_column * std::abs(x - goal.x);
    ValueMap map;
    for (int y = 0; y < Height; ++y) {
      map.row(y) = across - static_cast<int16_t>(per_row * std::abs(y - goal.y));
    }
    return map;
  }

  FlightPlanner(Cell ship, const ValueMap& every_step) : ship_(ship) { worth_.fill(every_step); }

  // Steps count from 0, the one that is being decided.
  void Reward(int step, Cell cell, int value) {
    if (Contains(kField, cell)) worth_[step](cell.y, cell.x) += value;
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
        const Packet bits =
            Packet::Map(kBitsOfByte[static_cast<uint8_t>(cells.rows[y] >> x)].data());
        worth_[step].template block<1, kPacket>(y, x) += bits * static_cast<int16_t>(value);
      }
    }
  }

  // Cells in which the ship must not end this step.
  Cells& danger(int step) { return danger_[step]; }

  void Avoid(int step, Hop thing) {
    for (const Cell cell : {thing.from, thing.to}) {
      if (Contains(kField, cell)) danger_[step].Add(cell);
    }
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
  MoveValues Solve() && {
    for (int step = Steps - 1; step >= 0; --step) {
      Reward(step, danger_[step], kHitValue + (Steps - 1 - step) * kSoonerValue);
      if (step < Steps - 1) AddBestSequel(step);
    }
    MoveValues values;
    for (int move = 0; move < kMoves; ++move) {
      const Cell cell = Fly(kField, ship_, kDirections[move]).to;
      values(move) = worth_[0](cell.y, cell.x);
    }
    return values;
  }

 private:
  static constexpr FieldShape kField = {Width, Height};
  using Packet = Eigen::Array<int16_t, 1, kPacket>;

  // The rows in which the ship can end a step.
  int FirstRow(int step) const { return std::max(ship_.y - step - 1, kShipTopRow); }
  int LastRow(int step) const { return std::min(ship_.y + step + 1, Height - 1); }

  // Adds to each cell the most that one of its neighbours is worth in the step after.
  void AddBestSequel(int step) {
    const ValueMap& next = worth_[step + 1];
    // The best of three rows, with the side columns repeated beyond the field.
    Eigen::Array<int16_t, Height, kColumns + 2, Eigen::RowMajor> best;
    for (int y = FirstRow(step); y <= LastRow(step); ++y) {
      best.template block<1, kColumns>(y, 1) = next.row(y)
                                                   .max(next.row(std::max(y - 1, kShipTopRow)))
                                                   .max(next.row(std::min(y + 1, Height - 1)));
      best(y, 0) = best(y, 1);
      best(y, Width + 1) = best(y, kColumns + 1) = best(y, Width);
    }
    for (int y = FirstRow(step); y <= LastRow(step); ++y) {
      const auto from = [&](int x) { return best.template block<1, kColumns>(y, x); };
      worth_[step].row(y) += from(0).max(from(1)).max(from(2));
    }
  }

  Cell ship_;
  std::array<ValueMap, Steps> worth_;
  std::array<Cells, Steps> danger_{};
};

// Adds the cells from which a shot would hit one of `targets`, in the step before which it has
// flown for `flown` steps, and by the end of which it has drifted by `columns`.
template <int Width, int Height>
void AddFiringCells(Layer<Width, Height>& cells, const Layer<Width, Height>& targets, int flown,
                    int columns = 0) {
  for (int rows = 1; rows <= kShotRowsPerStep; ++rows) {
    const int range = flown * kShotRowsPerStep + rows;
    for (int y = range; y < Height; ++y) {
      cells.rows[y] |= targets.rows[y - range] >> std::max(columns, 0) << std::max(-columns, 0);
    }
  }
}

}  // namespace gridcade::shmup
