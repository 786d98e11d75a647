// What holds for every game, through the renderer's public interface.
#include "render/renderer.h"

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/text.h"
#include "envs/core/snapshot.h"
#include "render/hud.h"
#include "tests/render/frames.h"
#include "tests/support/batches.h"

namespace gridcade::render {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

// One environment, played at random.
struct Player {
  explicit Player(std::string_view game, const Options& options = {})
      : engine(game, 1, options, MakePainter), obs(engine.obs_bytes()) {
    engine.Reset({.seeds = {1}}, {.obs = obs.data()});
  }

  void Play(int steps) {
    for (; steps > 0 && !engine.ended(0); --steps) {
      const auto action = static_cast<Action>(rng.Below(engine.game().num_actions()));
      float reward = 0;
      bool terminated = false;
      bool truncated = false;
      engine.Step({&action, 1}, {obs.data(), {}, &reward, &terminated, &truncated});
    }
  }

  Frame Draw(int number, Color stale = kBlack) {
    Frame frame({renderer.width(), renderer.height()}, stale);
    renderer.DrawIndexed(0, number, frame.pixels.data());
    return frame;
  }
  Frame Draw() { return Draw(renderer.frames_per_step() - 1); }

  Engine engine;
  Renderer renderer{engine};
  std::vector<uint8_t> obs;
  Rng rng{1};
};

// A line without its colour codes, which must be its only escapes.
std::string Plain(std::string_view line) {
  std::string plain;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] != '\x1b') {
      plain += line[at];
      continue;
    }
    at = line.find_first_not_of("[0123456789;", at + 1);
    EXPECT_EQ(line.at(at), 'm');
  }
  return plain;
}

// A state that a test may change.
struct Sample {
  explicit Sample(const Engine& engine) : Sample(engine.entry(), engine.state(0)) {}
  Sample(const GameTable& of, const void* from)
      : game(of), state(CopyOfBlock(from, game.layout.state_bytes)) {}

  Status& status() const { return SlotLayout::Part<Status>(state.get(), game.layout.status); }
  void Change(MemberVisitor visit) const {
    MemberWalker walker(std::move(visit));
    game.walk(state.get(), walker);
  }
  Frame Draw(int frame) const { return FrameOf(scene, state.get(), status(), frame); }
  Frame Draw() const { return Draw(scene.timing.frames_per_step - 1); }

  const GameTable& game;
  const SceneTable& scene = SceneOf(game.description);
  Block state;
};

class RendererTest : public testing::EveryGame {};

TEST_P(RendererTest, AFrameHasEvenSidesAndEveryPixelIsWritten) {
  Player player(name());
  player.Play(10);
  EXPECT_EQ(player.renderer.width() % 2, 0);
  EXPECT_EQ(player.renderer.height() % 2, 0);
  EXPECT_TRUE(player.Draw(0, kRed).pixels == player.Draw(0, kGreen).pixels);
}

TEST_P(RendererTest, TrueColourIsThePaletteLookedUp) {
  Player player(name());
  ASSERT_EQ(player.renderer.palette().size(), 256);
  std::vector<uint8_t> expected;
  for (const Color color : player.Draw(0).pixels) {
    for (const uint8_t part : player.renderer.palette()[color]) expected.push_back(part);
  }
  std::vector<uint8_t> drawn(expected.size());
  player.renderer.Draw(0, 0, drawn.data());
  EXPECT_TRUE(drawn == expected);
}

TEST_P(RendererTest, AFrameDependsOnlyOnTheStateAndLeavesItAlone) {
  Player watched(name());
  Player unwatched(name());
  for (int step = 0; step < 30; ++step) {
    watched.Draw();
    watched.renderer.Ansi(0);
    watched.Play(1);
  }
  unwatched.Play(30);
  const std::string snapshot = watched.engine.Save(0);
  EXPECT_EQ(snapshot, unwatched.engine.Save(0));

  Player loaded(name());
  loaded.engine.Load(std::array{std::string_view(snapshot)}, std::array{0});
  for (int frame = 0; frame < watched.renderer.frames_per_step(); ++frame) {
    EXPECT_TRUE(watched.Draw(frame).pixels == loaded.Draw(frame).pixels) << frame;
  }
  EXPECT_EQ(watched.renderer.Ansi(0), loaded.renderer.Ansi(0));
}

TEST_P(RendererTest, EachFrameOfAStepShowsSomethingNew) {
  Player player(name());
  player.Play(12);
  std::set<std::vector<Color>> frames;
  for (int frame = 0; frame < player.renderer.frames_per_step(); ++frame) {
    frames.insert(player.Draw(frame).pixels);
  }
  EXPECT_EQ(frames.size(), player.renderer.frames_per_step());
}

TEST_P(RendererTest, TheScoreIsFiveZeroPaddedDigitsAtTheTopLeft) {
  const Sample state(Player(name()).engine);
  state.status().score = 470;
  const Frame frame = state.Draw();
  const TextStyle style = {kWhite, kHudScale, Align::kLeft, true};
  EXPECT_TRUE(frame.Says("00470", {8, 7}, style));
  EXPECT_FALSE(frame.Says("00000", {8, 7}, style));
}

TEST_P(RendererTest, LivesAndTheStageShow) {
  const Sample state(Player(name()).engine);
  std::set<std::vector<Color>> frames;
  for (int8_t lives = 1; lives <= kMaxLives; ++lives) {
    state.status().lives = lives;
    frames.insert(state.Draw().pixels);
  }
  EXPECT_EQ(frames.size(), kMaxLives);
  state.status().stage = 12;
  const Frame frame = state.Draw();
  EXPECT_TRUE(frame.Says("STAGE 12", {frame.size.width / 2, kScoreCorner.y},
                         {Light(kSky), kHudScale, Align::kCentre, true}));
}

TEST_P(RendererTest, GameOverIsCentredWithTheRetryKeyBelowOnlyIfItIsOffered) {
  Player player(name());
  const Point centre = player.Draw().bounds().centre();
  const auto says_game_over = [&](const Frame& frame) {
    return frame.Says("Game Over", centre - Point{0, 14}, {kRed, 4, Align::kCentre});
  };
  const auto offers_retry = [&](const Frame& frame) {
    return frame.Says("Retry Press S Key", centre + Point{0, 28}, {kWhite, 2, Align::kCentre});
  };
  EXPECT_FALSE(says_game_over(player.Draw()));
  EXPECT_THAT(player.renderer.Ansi(0), Not(HasSubstr("GAME OVER")));
  player.Play(100'000);
  EXPECT_TRUE(says_game_over(player.Draw()));
  EXPECT_THAT(player.renderer.Ansi(0), HasSubstr("GAME OVER"));
  const int last = player.renderer.frames_per_step() + player.renderer.frames_after_end() - 1;
  EXPECT_TRUE(says_game_over(player.Draw(last)));
  EXPECT_FALSE(offers_retry(player.Draw()));
  player.renderer.OfferRetry();
  EXPECT_TRUE(says_game_over(player.Draw()) && offers_retry(player.Draw()));
}

TEST_P(RendererTest, TextFitsASmallTerminal) {
  Player player(name());
  for (int round = 0; round < 10; ++round, player.Play(20)) {
    const std::string text = player.renderer.Ansi(0);
    EXPECT_LT(text.size(), 8000);
    EXPECT_THAT(text, HasSubstr(ScoreText(player.engine.status(0).score)));
    const auto lines = Split(text, '\n');
    EXPECT_LE(lines.size(), 23);
    for (const std::string_view line : lines) {
      EXPECT_THAT(std::string(line), EndsWith("\x1b[0m"));
      const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
      EXPECT_LE(std::ranges::count_if(Plain(line), starts_letter), 80);
    }
  }
}

TEST_P(RendererTest, RefusesWhatDoesNotExist) {
  const Engine idle(name(), 1);
  EXPECT_ANY_THROW(Renderer(idle).Ansi(0));
  EXPECT_ANY_THROW(Renderer(idle).DrawIndexed(0, 0, nullptr));
  Player player(name());
  Renderer& renderer = player.renderer;
  EXPECT_ANY_THROW(renderer.Ansi(1));
  EXPECT_ANY_THROW(renderer.Draw(-1, 0, nullptr));
  for (const int frame : {-1, renderer.frames_per_step() + renderer.frames_after_end()}) {
    EXPECT_THAT([&] { renderer.Draw(0, frame, nullptr); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(Concat("frame is ", frame))));
  }
}

TEST_P(RendererTest, SmallImagesAreTheSameInEveryLayoutAndType) {
  Player plain(name(), Options{{"obs", "rgb"}});
  const std::vector<uint8_t> first = plain.obs;
  plain.Play(15);
  EXPECT_TRUE(plain.obs != first);
  const auto [channels, height, width] = plain.engine.obs_shape();
  EXPECT_EQ(channels, 3);
  EXPECT_GE(std::min(height, width), 64);
  const int pixels = height * width;
  for (const bool last : {false, true}) {
    for (const bool floats : {false, true}) {
      const auto painter =
          MakePainter(game(), plain.engine.field(), {.channels_last = last, .floats = floats});
      std::vector<float> values(3 * pixels, -1);
      auto* bytes = reinterpret_cast<uint8_t*>(values.data());
      painter->Paint(plain.engine.state(0), bytes);
      for (int i = 0; i < 3 * pixels; ++i) {
        const int at = last ? i % pixels * 3 + i / pixels : i;
        ASSERT_TRUE(floats ? values[at] == plain.obs[i] / 255.0F : bytes[at] == plain.obs[i]) << i;
      }
    }
  }
}

// Draws a state in every way, and expects nothing to be written beyond the image.
void ExpectSafeToDraw(const Sample& sample, int frame) {
  constexpr uint8_t kUntouched = 0xff;  // No ink and no colour that a scene uses.
  const void* const state = sample.state.get();
  EXPECT_LT(std::ranges::max(sample.Draw(frame).pixels), kFirstFlame + kFlames.size());
  EXPECT_THAT(sample.scene.print(state).Ansi(sample.status()), EndsWith("\x1b[0m"));
  const auto painter = MakePainter(sample.game.description, sample.game.field_of(state), {});
  std::vector<uint8_t> image(3 * painter->width() * painter->height() + 1, kUntouched);
  painter->Paint(state, image.data());
  EXPECT_EQ(std::ranges::count(image, kUntouched), 1);
  EXPECT_EQ(image.back(), kUntouched);
}

// Not inlined: under ASan, Clang 14 leaks the argument's stack space until the catcher returns.
GRIDCADE_NOINLINE bool IsValid(const Sample& sample) {
  try {
    CheckState(sample.game, sample.state.get());
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

TEST_P(RendererTest, AnyValidStateIsSafeToDraw) {
  Rng rng(2);
  Sample sample(Player(name()).engine);
  const Timing timing = sample.scene.timing;
  for (int drawn = 0; drawn < 100; ++drawn) {
    for (int attempt = 0; attempt < 100; ++attempt) {
      Sample changed(entry(), sample.state.get());
      changed.Change([&](const Member& member) {
        const auto [name, number, min, max, added_as] = member;
        if (!rng.Chance(1, 200)) return number;
        const std::array choices = {min, max, std::clamp<int64_t>(rng.Below(32), min, max)};
        return choices[rng.Below(choices.size())];
      });
      if (IsValid(changed)) sample.state = std::move(changed.state);
    }
    // Events show only while they are recent.
    const Sample shown(entry(), sample.state.get());
    shown.Change([&](const Member& member) {
      const bool of_event = member.name == std::string_view("step") && member.max == UINT32_MAX;
      return of_event ? shown.status().steps - rng.Below(3) : member.number;
    });
    ExpectSafeToDraw(shown, rng.Below(timing.frames_per_step + timing.frames_after_end));
  }
}

TEST_P(RendererTest, AGameWithoutASceneIsDrawnFromItsPlanes) {
  const Sample sample(Player(name()).engine);
  std::set<std::vector<Color>> frames;
  std::set<std::string> texts;
  std::set<std::vector<Ink>> images;
  for (int round = 0; round < 2; ++round) {
    const BitPlanes planes = entry().PlanesOf(sample.state.get());
    Frame frame(PlanesFrameSize(planes.field()));
    Canvas canvas = frame.canvas();
    DrawPlanes(planes, {}, canvas);
    EXPECT_LT(std::ranges::max(frame.pixels), kFirstFlame + kFlames.size());
    frames.insert(frame.pixels);
    texts.insert(PrintPlanes(planes).Ansi({}));
    RgbObs image({planes.field().width * kStampSide, planes.field().height * kStampSide});
    PaintPlanes(planes, image);
    images.emplace(image.pixels().begin(), image.pixels().end());
    for (int step = 0; step < 3; ++step) entry().advance(sample.state.get(), 1);
  }
  EXPECT_EQ(frames.size(), 2);
  EXPECT_EQ(texts.size(), 2);
  EXPECT_EQ(images.size(), 2);
}

GRIDCADE_FOR_EVERY_GAME(RendererTest);

TEST(ThumbnailTest, VectorCodeMatchesPortableCode) {
  std::vector<Ink> pixels(1000 + 7);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<Ink>(i);
  for (const bool last : {false, true}) {
    for (const bool floats : {false, true}) {
      const ObsOptions options = {.channels_last = last, .floats = floats};
      std::vector<uint8_t> fast(3 * pixels.size() * sizeof(float));
      std::vector<uint8_t> portable = fast;
      FastestImageWriter(options)(pixels, fast.data());
      PortableImageWriter(options)(pixels, portable.data());
      EXPECT_TRUE(fast == portable);
    }
  }
}

TEST(ThumbnailTest, ANarrowFieldIsPaddedWithBlack) {
  constexpr Ink kGround = InkOf(kBlue);
  constexpr Ink kMark = InkOf(kRed);
  RgbObs image({5 * kStampSide, 2 * kStampSide});
  image.DrawCells(kGround, CellLayer<0x8000>([](int y) { return BitRow{0b10000} >> y; }, kMark));
  image.Draw({-3, -3}, kFullStamp, kMark);
  ASSERT_EQ(image.pixels().size(), 64 * 64);
  for (int i = 0; i < 64 * 64; ++i) {
    const Point at = {i % 64, i / 64};
    const bool marked = at == Point{16, 0} || at == Point{12, 4} || at == Point{0, 0};
    const Ink expected = marked ? kMark : Rect{0, 0, 20, 8}.Has(at) ? kGround : InkOf(kBlack);
    ASSERT_EQ(image.pixels()[i], expected) << at.x << ", " << at.y;
  }
}

}  // namespace
}  // namespace gridcade::render
