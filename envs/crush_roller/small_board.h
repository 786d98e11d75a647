// A set of cells that fits in two vector registers, for flood fill in a maze of the usual size.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "envs/base/platform.h"
#include "envs/crush_roller/level.h"

namespace gridcade::crush_roller {

// 16 x 16 cells. One vector holds the even rows and one the odd, so that a move up or down is
// mostly an exchange of the two. The even rows lie in the order 0, 8, 2, 10, 4, 12, 6, 14, which is
// the cheapest to make from BitRows, and each odd row lies where the row above it does.
class SmallBoard {
 public:
  static constexpr int kSide = 16;

  // Whether every exit of a level leads to where Moved says.
  static constexpr bool Fits(const Level& level) {
    return (level.maze.width == kSide || (level.maze.width < kSide && !level.wraps_x)) &&
           (level.maze.height == kSide || (level.maze.height < kSide && !level.wraps_y));
  }

  SmallBoard() = default;
  explicit SmallBoard(const Cells& cells) {
    const auto four_rows = [&](int y) {
      Pairs rows;
      std::memcpy(&rows, &cells.rows[y], sizeof(rows));
      return rows;
    };
    const Pairs first = four_rows(0) | four_rows(8) << kSide;
    const Pairs second = four_rows(4) | four_rows(12) << kSide;
    even_ = std::bit_cast<Rows>(Pairs{first[0], first[2], second[0], second[2]});
    odd_ = std::bit_cast<Rows>(Pairs{first[1], first[3], second[1], second[3]});
  }
  explicit SmallBoard(Cell cell) {
    const auto y = static_cast<uint16_t>(cell.y);
    const auto bit = static_cast<uint16_t>(1 << cell.x);
    even_ = std::bit_cast<Rows>(Rows{0, 8, 2, 10, 4, 12, 6, 14} == y) & bit;
    odd_ = std::bit_cast<Rows>(Rows{1, 9, 3, 11, 5, 13, 7, 15} == y) & bit;
  }

  bool Any() const {
    const auto halves = std::bit_cast<Halves>(even_ | odd_);
    return (halves[0] | halves[1]) != 0;
  }

  SmallBoard If(bool condition) const {
    const auto mask = std::bit_cast<Rows>(Pairs{} - uint32_t{condition});
    return {even_ & mask, odd_ & mask};
  }
  SmallBoard operator|(const SmallBoard& other) const {
    return {even_ | other.even_, odd_ | other.odd_};
  }
  SmallBoard operator&(const SmallBoard& other) const {
    return {even_ & other.even_, odd_ & other.odd_};
  }
  SmallBoard Without(const SmallBoard& other) const {
    return {even_ & ~other.even_, odd_ & ~other.odd_};
  }

  // Every cell moved one step, around the board's edges.
  template <Direction kDirection>
  SmallBoard Moved() const {
    if constexpr (kDirection == maze::kLeft) {
      return {RotateRight(even_, 1), RotateRight(odd_, 1)};
    } else if constexpr (kDirection == maze::kRight) {
      return {RotateRight(even_, kSide - 1), RotateRight(odd_, kSide - 1)};
    } else if constexpr (kDirection == maze::kUp) {
      const auto pairs = std::bit_cast<Pairs>(SwapFirstPair(even_));
      return {odd_, std::bit_cast<Rows>(Pairs{pairs[1], pairs[2], pairs[3], pairs[0]})};
    } else {
      const auto pairs = std::bit_cast<Pairs>(odd_);
      return {SwapFirstPair(std::bit_cast<Rows>(Pairs{pairs[3], pairs[0], pairs[1], pairs[2]})),
              even_};
    }
  }

 private:
  static_assert(std::endian::native == std::endian::little, "a pair's first row is its low half");
  using Rows = Simd<uint16_t, 16>;
  using Pairs = Simd<uint32_t, 16>;  // Rows y and y + 8.
  using Halves = Simd<uint64_t, 16>;

  SmallBoard(Rows even, Rows odd) : even_(even), odd_(odd) {}

  static Rows RotateRight(Rows rows, int count) { return rows >> count | rows << (kSide - count); }
  static Rows SwapFirstPair(Rows rows) {
    return Rows{rows[1], rows[0], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]};
  }

  Rows even_{};
  Rows odd_{};
};

}  // namespace gridcade::crush_roller
