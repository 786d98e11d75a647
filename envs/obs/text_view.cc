#include "envs/obs/text_view.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "envs/base/text.h"
#include "envs/obs/hidden_names.h"
#include "envs/obs/view.h"
#include "envs/spaces/common.h"

namespace gridcade {
namespace {

constexpr char kEmpty = '_';
constexpr char kWall = '#';
// Indexed by a cell's exits, as their roles' bits. Each symbol looks a little like its corridor.
constexpr std::string_view kExitSymbols = "#^<Jv|73>L-ArET+";
constexpr size_t kMaxListedCells = 4;

struct Place {
  int x;
  int y;
};

std::vector<Place> CellsOf(const BitPlanes& planes, int channel) {
  std::vector<Place> cells;
  for (int y = 0; y < planes.field().height; ++y) {
    for (BitRow row = planes.plane(channel)[y]; row != 0; row &= row - 1) {
      cells.push_back({std::countr_zero(row), y});
    }
  }
  return cells;
}

// Where things share a cell, the one with the lowest rank is drawn.
int RankOf(const Named& channel) {
  if (channel.kind == PlaneKind::kPlayer) return 0;
  if (channel.roles & role::kThreats) return 1;
  if (channel.roles & role::kThreatsNext) return 3;
  if (channel.kind == PlaneKind::kTerrain) return 6;
  if (channel.kind == PlaneKind::kMany) return 5;
  return channel.kind == PlaneKind::kSwarm ? 4 : 2;
}

std::string ExitNames(unsigned exits) {
  std::string names;
  for (; exits != 0; exits &= exits - 1) names += Concat(' ', kKeys[std::countr_zero(exits)]);
  return names.empty() ? " none" : names;
}

// With some of its exits hidden, the rest would mislead.
bool ShowsMaze(const Description& game, Hidden hidden) {
  for (int channel = 0; channel < game.num_own_channels(); ++channel) {
    if ((hidden.planes >> channel & 1) && (game.channels[channel].roles & role::kExits))
      return false;
  }
  return (game.roles() & role::kExits) != 0;
}

std::string Readings(const Description& game, const BitPlanes& planes, const Status& status,
                     Hidden hidden) {
  std::string text = Concat(status.over() ? "Game over.\n" : "", "score: ", status.score, '\n');
  // A gauge may follow the stage.
  if (hidden.gauges == 0 && game.num_players() == 1) text += Concat("stage: ", status.stage, '\n');
  for (int gauge = 0; gauge < std::ssize(game.gauges); ++gauge) {
    if (hidden.gauges >> gauge & 1) continue;
    const Named& about = game.gauges[gauge];
    text += Concat(about.name, ": ", planes.reading(gauge).value, " (", about.meaning, ")\n");
  }
  return text;
}

// Keeps only the cells on the top and the sides of the field.
BitPlanes Edges(BitPlanes planes) {
  std::array<BitRow, kMaxSide> edges;
  edges.fill(1 | BitRow{1} << (planes.field().width - 1));
  edges.front() = ~BitRow{0};
  planes.Keep(edges);
  return planes;
}

class Page {
 public:
  Page(const Description& game, const BitPlanes& planes, const BitPlanes& edges, bool is_maze)
      : game_(game),
        planes_(planes),
        edges_(edges),
        is_maze_(is_maze),
        things_(planes.field().height, std::string(planes.field().width, kEmpty)) {
    for (int y = 0; is_maze && y < std::ssize(things_); ++y) {
      for (int x = 0; x < planes.field().width; ++x) {
        if (ExitsAt({x, y}) == 0) things_[y][x] = kWall;
      }
    }
    std::vector<int> channels(game.channels.size());
    std::iota(channels.begin(), channels.end(), 0);
    std::ranges::sort(channels, {}, [&](int i) { return std::pair(-RankOf(game.channels[i]), i); });
    for (const int channel : channels) Draw(channel);
  }

  std::string Text() const {
    std::string ruler;
    for (int x = 0; x < planes_.field().width; ++x) ruler += static_cast<char>('0' + x % 10);
    std::string text = Concat("The field, with column 0 at the left and row 0 at the top:\n   ",
                              ruler, is_maze_ ? " exits" : "", '\n');
    std::set<unsigned> shown;
    for (int y = 0; y < std::ssize(things_); ++y) {
      text += Concat(y < 10 ? " " : "", y, ' ', things_[y], is_maze_ ? " " : "");
      for (int x = 0; is_maze_ && x < planes_.field().width; ++x) {
        text += kExitSymbols[*shown.insert(ExitsAt({x, y})).first];
      }
      text += '\n';
    }
    text += Concat("What the characters mean, with places as column,row:\n", legend_);
    if (is_maze_ || has_walls_) text += Concat(kWall, " wall\n");
    text += Concat(kEmpty, " empty\n");
    if (!is_maze_) return text;
    std::vector<std::string> exits;
    exits.reserve(shown.size());
    for (const unsigned mask : shown) exits.push_back(kExitSymbols[mask] + ExitNames(mask));
    text += Concat("The grid on the right shows the ways out of each cell: ", ListOf(exits), '\n');
    if (!player_) return text;
    return Concat(text, "From its cell, the player can go:", ExitNames(ExitsAt(*player_)), '\n');
  }

 private:
  unsigned ExitsAt(Place cell) const {
    unsigned exits = 0;
    for (int channel = 0; channel < game_.num_own_channels(); ++channel) {
      if (planes_.At(channel, cell.x, cell.y)) exits |= game_.channels[channel].roles;
    }
    return exits & role::kExits;
  }

  void Draw(int index) {
    const Named& channel = game_.channels[index];
    std::vector<Place> cells = CellsOf(planes_, index);
    std::erase_if(cells, [&](Place cell) {
      if (channel.within_walls.empty() || !edges_.At(index, cell.x, cell.y)) return false;
      things_[cell.y][cell.x] = kWall;
      return has_walls_ = true;
    });
    if (cells.empty() || (channel.roles & role::kExits)) return;
    if (channel.kind == PlaneKind::kPlayer) player_ = cells[cells.size() / 2];
    const char symbol = channel.symbol ? channel.symbol : static_cast<char>('A' + index);
    std::string line = symbol == ' ' ? "not drawn: " : Concat(symbol, ' ');
    line += channel.within_walls.empty() ? Concat(channel.name, " (", channel.meaning, ')')
                                         : Concat(channel.within_walls);
    const bool lists_cells = symbol == ' ' || cells.size() <= kMaxListedCells;
    if (lists_cells) line += " at";
    for (const Place cell : cells) {
      if (symbol != ' ') things_[cell.y][cell.x] = symbol;
      if (lists_cells) line += Concat(' ', cell.x, ',', cell.y);
    }
    legend_.insert(0, line + '\n');
  }

  const Description& game_;
  const BitPlanes& planes_;
  const BitPlanes& edges_;
  bool is_maze_;
  bool has_walls_ = false;
  std::vector<std::string> things_;
  std::string legend_;
  std::optional<Place> player_;
};

}  // namespace

std::string TextView(const Description& game, BitPlanes planes, const Status& status,
                     const Sight& sight) {
  const int view = sight.view;
  const Hidden hidden = sight.hidden;
  if (sight.is_blank)
    return Concat("Nothing can be seen in this step.", status.over() ? " Game over.\n" : "\n");
  hidden.Erase(planes);
  const auto in_view = [&](const BitPlanes& whole) {
    if (view == 0) return whole;
    BitPlanes square(game, {view, view});
    CropByRows(whole, SquareOf(whole, view), square);
    return square;
  };
  std::string text =
      Readings(game, planes, status, hidden) +
      Page(game, in_view(planes), in_view(Edges(planes)), ShowsMaze(game, hidden)).Text();
  if (hidden.any()) text += Concat("Not shown: ", InWords(game, hidden), ".\n");
  if (view != 0)
    text += Concat("This is only the ", view, " x ", view, " square around the player.\n");
  return text;
}

}  // namespace gridcade
