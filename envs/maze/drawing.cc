#include "envs/maze/drawing.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "envs/base/text.h"

namespace gridcade::maze {
namespace {

// A narrower top row, "# # #", is as likely to be the mouths of two tunnels.
constexpr int kMinSpacedCells = 4;

int IndentOf(const LevelRow& row) { return static_cast<int>(row.cells.find_first_not_of(U' ')); }

// Most rows are enough, so that one with a slip is refused and the spaces never become corridors.
bool SpacesPartCells(const std::vector<LevelRow>& rows) {
  const std::u32string_view top = Trimmed(rows.front().cells);
  return rows.size() > 1 && IsSpacedOut(rows.front()) && top.find(U"  ") == top.npos &&
         std::ssize(top) >= 2 * kMinSpacedCells - 1 &&
         2 * std::ranges::count_if(rows, IsSpacedOut) > std::ssize(rows);
}

}  // namespace

Drawing::Drawing(std::vector<LevelRow> rows, bool walled)
    : rows_(std::move(rows)), walled_(walled), indent_(IndentOf(rows_.front())) {
  for (const LevelRow& row : rows_) {
    if (!row.cells.empty()) {
      indent_ = std::min(indent_, IndentOf(row));
    } else if (walled_) {
      FailAt(row, 0, "a blank line splits the maze; remove it, or draw an open row with '.'");
    }
  }
  if (walled_) {
    step_ = SpacesPartCells(rows_) ? 2 : 1;
    CheckFirstRow();
    CheckSpacing();
  }
  Measure();
  if (walled_) CheckLengths();
}

char32_t Drawing::At(Cell cell) const {
  const std::u32string& row = rows_[cell.y].cells;
  return IndexOf(cell) < std::ssize(row) ? row[IndexOf(cell)] : U' ';
}

void Drawing::CheckOutline(const Cells& corridors) const {
  const auto is_typed_in_full = [&](const LevelRow& row) {
    return row.typed_length == rows_.front().typed_length;
  };
  if (!walled_ || std::ranges::all_of(rows_, is_typed_in_full)) return;
  corridors.ForEach([&](Cell cell) {
    const int y = cell.y;
    const bool is_outer_row = y == 0 || y == height() - 1;
    if (cell.x < Begin(y) && is_outer_row && IsWall(Begin(y), y)) {
      FailAt(rows_[y], IndexOf(cell),
             "this row is indented, which opens the maze here; draw a wall, or '_' for a corridor");
    }
    if (cell.x < End(y) || !(IsWall(0, y) || (is_outer_row && IsWall(End(y) - 1, y)))) return;
    int widest = 0;
    while (End(widest) < width_) ++widest;
    FailForLength(End(y) == UsualEnd() ? widest : y);
  });
}

void Drawing::Measure() {
  const std::string limit = Concat("the maze is too large: it may have ", kMaxSide);
  if (std::ssize(rows_) > kMaxSide) FailAt(rows_[kMaxSide], indent_, limit + " rows");
  for (int y = 0; y < height(); ++y) {
    if (End(y) > kMaxSide) FailAt(rows_[y], IndexOf({kMaxSide, 0}), limit + " columns");
    width_ = static_cast<int8_t>(std::max<int>(width_, End(y)));
  }
}

void Drawing::CheckSpacing() const {
  for (const LevelRow& row : rows_) {
    for (int x = indent_; x < std::ssize(row.cells); ++x) {
      if ((x - indent_) % step_ == 0 || row.cells[x] == U' ') continue;
      FailAt(row, x, "spaces part the cells of this maze, and this one is out of line");
    }
  }
}

// A maze that was pasted, or stripped as a string, often loses just its first row's indentation.
void Drawing::CheckFirstRow() const {
  if (rows_.size() < 3) return;
  const LevelRow& top = rows_.front();
  const LevelRow& bottom = rows_.back();
  const auto lines_up = [&](const LevelRow& row) { return IndentOf(row) >= IndentOf(bottom); };
  if (!lines_up(top) && std::all_of(rows_.begin() + 1, rows_.end(), lines_up) &&
      top.cells.back() == kWall && Trimmed(top.cells).size() == Trimmed(bottom.cells).size()) {
    FailAt(top, IndentOf(top), "this row is indented less than all the others");
  }
}

// One row that is a cell longer or shorter than all other walled rows has gained or lost a cell.
void Drawing::CheckLengths() const {
  std::vector<int> odd_rows;
  const int usual = UsualEnd();
  for (int y = 0; y < height(); ++y) {
    if (IsWall(0, y) && IsWall(End(y) - 1, y) && End(y) != usual) odd_rows.push_back(y);
  }
  if (odd_rows.size() != 1) return;
  const int y = odd_rows.front();

  if ((End(y) == usual - 1 || End(y) == usual + 1) && End(0) == usual &&
      End(height() - 1) == usual) {
    FailForLength(y);
  }
}

int Drawing::Begin(int y) const { return (IndentOf(rows_[y]) - indent_) / step_; }

int Drawing::End(int y) const {
  return (static_cast<int>(rows_[y].cells.size()) - indent_ + step_ - 1) / step_;
}

bool Drawing::IsWall(int x, int y) const {
  return At({static_cast<int8_t>(x), static_cast<int8_t>(y)}) == kWall;
}

int Drawing::UsualEnd() const {
  std::array<int, kMaxSide + 1> rows_by_end{};
  for (int y = 0; y < height(); ++y) ++rows_by_end[End(y)];
  int usual = static_cast<uint8_t>(width_);
  for (int end = usual; end > 0; --end) {
    if (rows_by_end[end] > rows_by_end[usual]) usual = end;
  }
  return usual;
}

void Drawing::FailForLength(int y) const {
  const bool is_long = End(y) == width_;
  const int expected = End(y) < UsualEnd() || is_long ? UsualEnd() : width_;
  FailAt(rows_[y], indent_ + std::min(End(y), expected) * step_,
         Concat("this row is too ", is_long ? "long" : "short", ": it has ", End(y),
                " cells where others have ", expected,
                is_long ? "" : "; fill it out with walls, or with '_' for a corridor"));
}

}  // namespace gridcade::maze
