#include "render/scenes/pacman.h"

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "render/hud.h"
#include "render/maze_terminal.h"
#include "render/renderer.h"
#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using namespace pacman;

constexpr int kCell = MazeView::kCellPixels;

Point InFrame(Cell cell) { return MazeView::CentreOf(cell) + Point{0, kHudHeight}; }
Rect FieldIn(const Frame& frame) {
  return {0, kHudHeight, frame.size.width, frame.size.height - kHudHeight};
}

// Every cell is a corridor, and only the two sides join the rows.
std::string Ladder(int width, int height) {
  std::string text;
  for (int y = 0; y < height; ++y) {
    text += y == 0 ? "┌" : y == height - 1 ? "└" : "├";
    for (int x = 2; x < width; ++x) text += "─";
    text += y == 0 ? "┐\n" : y == height - 1 ? "┘\n" : "┤\n";
  }
  return text.append("\nplayer 0,0\nghost ")
      .append(std::to_string(width - 1))
      .append(",")
      .append(std::to_string(height - 1));
}

TEST(PacManSceneTest, AStepIsFourEqualFramesThatEndOnTheCell) {
  ASSERT_EQ(Scene<Game>::kTiming.frames_per_step, 4);
  State state = testing::Start<Game>();
  const Point start = InFrame(state.player.at);
  Advance<Game>(state, 0);
  ASSERT_EQ(InFrame(state.player.at), (start - Point{kCell, 0}));
  std::set<int> areas;
  for (int number = 0; number < 4; ++number) {
    const Frame frame = FrameOf<Game>(state, number);
    // Heading west, its back is whole however wide its mouth is.
    const Rect body = frame.Find(FieldIn(frame), kYellow);
    EXPECT_EQ(body.right() - body.height / 2, start.x - (number + 1) * kCell / 4);
    EXPECT_EQ(body.centre().y, start.y);
    areas.insert(frame.Count(body, kYellow));
  }
  EXPECT_GE(areas.size(), 3) << "the mouth opens and shuts";
}

TEST(PacManSceneTest, ATunnelLeadsOutOfOneSideAndInAtTheOther) {
  State state = testing::Start<Game>();
  state.player = Mover::Placed({0, 10}, maze::kLeft);
  Advance<Game>(state, 0);
  std::vector<int> left;
  std::vector<int> right;
  for (int number = 0; number < 4; ++number) {
    const Frame frame = FrameOf<Game>(state, number);
    const Rect field = FieldIn(frame);
    const Rect side = {0, field.y, 2 * kCell, field.height};
    left.push_back(frame.Count(side, kYellow));
    right.push_back(frame.Count(side.Moved({field.width - side.width, 0}), kYellow));
    EXPECT_EQ(frame.Count(field, kYellow), left.back() + right.back());
  }
  EXPECT_GT(left[1], 0);
  EXPECT_GT(right[1], 0);
  EXPECT_GT(left[0], right[0]);
  EXPECT_EQ(left[3], 0);
}

TEST(PacManSceneTest, ASlowGhostGlidesInsteadOfPausing) {
  State state = testing::Start<Game>(0, {{"ghosts", 1}});
  state.fright_steps = kMaxFrightSteps;
  state.ghosts[0] = {Mover::Placed({1, 23}, maze::kRight), maze::kRight, Mode::kFrightened};
  const auto ghost_x = [&](int number) {
    const Frame frame = FrameOf<Game>(state, number);
    return frame.Find(Rect::Around(InFrame({4, 23}), 8 * kCell, kCell), kBlue).x;
  };
  Advance<Game>(state, 0);
  int x = ghost_x(3);
  for (int step = 0; step < 6; ++step) {
    Advance<Game>(state, 0);
    for (int number = 0; number < 4; ++number) {
      const int next = ghost_x(number);
      EXPECT_TRUE(next - x == 2 || next - x == 3) << next - x;
      x = next;
    }
  }
}

TEST(PacManSceneTest, CorridorsSideBySideHaveAWallBetween) {
  const State state = testing::Start<Game>(0, {}, Ladder(32, 32));
  const Frame frame = FrameOf<Game>(state);
  EXPECT_EQ(frame.At(InFrame({5, 5}) + Point{0, kCell / 2}), kBlue);
  EXPECT_EQ(frame.At(InFrame({5, 5}) + Point{kCell / 2, 0}), kBlack);
  EXPECT_EQ(frame.At(InFrame({0, 5}) + Point{0, kCell / 2}), kBlack);

  const MazeTerminal text(state.level.maze);
  EXPECT_EQ(text.At({5, 6}).y - text.At({5, 5}).y, 2);

  RgbObs image(Scene<Game>::RgbObsSize(Game::FieldOf(state)));
  Scene<Game>::Paint(state, image);
  const auto below = [&](int x, int y) { return image.pixels()[(4 * y + 3) * 128 + 4 * x]; };
  EXPECT_NE(below(5, 5), InkOf(kBlack));
  EXPECT_EQ(below(0, 5), InkOf(kBlack));
}

TEST(PacManSceneTest, ATinyMazeStillHasRoomForText) {
  const State state = testing::Start<Game>(0, {}, Ladder(3, 3));
  const Frame frame = FrameOf<Game>(state);
  EXPECT_EQ(frame.size.width, kLeastFrame.width);
  EXPECT_EQ(frame.size.height, kLeastFrame.height);
  EXPECT_GT(frame.Count(FieldIn(frame), kYellow), 0);
  const auto painter = MakePainter(Game::kDescription, Game::FieldOf(state), {});
  EXPECT_EQ(painter->width(), 64);
  EXPECT_EQ(painter->height(), 64);
}

TEST(PacManSceneTest, GeneratedMazesFitTheTerminalToo) {
  for (uint64_t number = 0; number < 200; ++number) {
    State state = testing::Start<Game>();
    Game::Reset({kMaxGhosts}, Game::GenerateLevel(number), state);
    EXPECT_TRUE(IsRoomy(state.level.maze)) << number;
    EXPECT_LE(Scene<Game>::Print(state).bounds().height, Terminal::kMostLines) << number;
  }
}

}  // namespace
}  // namespace gridcade::render
