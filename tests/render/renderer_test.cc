// What holds for every game, through the renderer's public interface.
#include "render/renderer.h"

#include <gmock/gmock.h>

#include <set>
#include <string>
#include <vector>

#include "envs/base/platform.h"
#include "envs/base/text.h"
#include "envs/core/game_types.h"
#include "envs/core/members.h"
#include "render/each_scene.h"
#include "render/hud.h"
#include "render/scene_painter.h"
#include "tests/render/frames.h"

namespace gridcade::render {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

// One environment, played at random.
template <class G>
struct Player {
  explicit Player(const Options& options = {})
      : engine(G::kDescription.name, 1, options, MakePainter), obs(engine.obs_bytes()) {
    engine.Reset({.seeds = {1}}, {.obs = obs.data()});
  }

  void Play(int steps) {
    for (; steps > 0 && !engine.ended(0); --steps) {
      const auto action = static_cast<Action>(rng.Below(G::kDescription.num_actions()));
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

template <class G>
class RendererTest : public ::testing::Test {};
TYPED_TEST_SUITE(RendererTest, GamesIn<::testing::Types>);

TYPED_TEST(RendererTest, AFrameHasEvenSidesAndEveryPixelIsWritten) {
  Player<TypeParam> player;
  player.Play(10);
  EXPECT_EQ(player.renderer.width() % 2, 0);
  EXPECT_EQ(player.renderer.height() % 2, 0);
  EXPECT_TRUE(player.Draw(0, kRed).pixels == player.Draw(0, kGreen).pixels);
}

TYPED_TEST(RendererTest, TrueColourIsThePaletteLookedUp) {
  Player<TypeParam> player;
  ASSERT_EQ(player.renderer.palette().size(), 256);
  std::vector<uint8_t> expected;
  for (const Color color : player.Draw(0).pixels) {
    for (const uint8_t part : player.renderer.palette()[color]) expected.push_back(part);
  }
  std::vector<uint8_t> drawn(expected.size());
  player.renderer.Draw(0, 0, drawn.data());
  EXPECT_TRUE(drawn == expected);
}

TYPED_TEST(RendererTest, AFrameDependsOnlyOnTheStateAndLeavesItAlone) {
  Player<TypeParam> watched;
  Player<TypeParam> unwatched;
  for (int step = 0; step < 30; ++step) {
    watched.Draw();
    watched.renderer.Ansi(0);
    watched.Play(1);
  }
  unwatched.Play(30);
  const std::string snapshot = watched.engine.Save(0);
  EXPECT_EQ(snapshot, unwatched.engine.Save(0));

  Player<TypeParam> loaded;
  loaded.engine.Load(std::array{std::string_view(snapshot)}, std::array{0});
  for (int frame = 0; frame < watched.renderer.frames_per_step(); ++frame) {
    EXPECT_TRUE(watched.Draw(frame).pixels == loaded.Draw(frame).pixels) << frame;
  }
  EXPECT_EQ(watched.renderer.Ansi(0), loaded.renderer.Ansi(0));
}

TYPED_TEST(RendererTest, EachFrameOfAStepShowsSomethingNew) {
  Player<TypeParam> player;
  player.Play(12);
  std::set<std::vector<Color>> frames;
  for (int frame = 0; frame < player.renderer.frames_per_step(); ++frame) {
    frames.insert(player.Draw(frame).pixels);
  }
  EXPECT_EQ(frames.size(), player.renderer.frames_per_step());
}

TYPED_TEST(RendererTest, TheScoreIsFiveZeroPaddedDigitsAtTheTopLeft) {
  auto state = testing::Start<TypeParam>();
  state.status.score = 470;
  const Frame frame = FrameOf<TypeParam>(state);
  const TextStyle style = {kWhite, kHudScale, Align::kLeft, true};
  EXPECT_TRUE(frame.Says("00470", {8, 7}, style));
  EXPECT_FALSE(frame.Says("00000", {8, 7}, style));
}

TYPED_TEST(RendererTest, LivesAndTheStageShow) {
  auto state = testing::Start<TypeParam>();
  std::set<std::vector<Color>> frames;
  for (int8_t lives = 1; lives <= kMaxLives; ++lives) {
    state.status.lives = lives;
    frames.insert(FrameOf<TypeParam>(state).pixels);
  }
  EXPECT_EQ(frames.size(), kMaxLives);
  state.status.stage = 12;
  const Frame frame = FrameOf<TypeParam>(state);
  EXPECT_TRUE(frame.Says("STAGE 12", {frame.size.width / 2, kScoreCorner.y},
                         {Light(kSky), kHudScale, Align::kCentre, true}));
}

TYPED_TEST(RendererTest, GameOverIsCentredWithTheRetryKeyBelowOnlyIfItIsOffered) {
  Player<TypeParam> player;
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

TYPED_TEST(RendererTest, TextFitsASmallTerminal) {
  Player<TypeParam> player;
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

TYPED_TEST(RendererTest, RefusesWhatDoesNotExist) {
  const Engine idle(TypeParam::kDescription.name, 1);
  EXPECT_ANY_THROW(Renderer(idle).Ansi(0));
  EXPECT_ANY_THROW(Renderer(idle).DrawIndexed(0, 0, nullptr));
  Player<TypeParam> player;
  Renderer& renderer = player.renderer;
  EXPECT_ANY_THROW(renderer.Ansi(1));
  EXPECT_ANY_THROW(renderer.Draw(-1, 0, nullptr));
  for (const int frame : {-1, renderer.frames_per_step() + renderer.frames_after_end()}) {
    EXPECT_THAT([&] { renderer.Draw(0, frame, nullptr); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(Concat("frame is ", frame))));
  }
}

TYPED_TEST(RendererTest, SmallImagesAreTheSameInEveryLayoutAndType) {
  Player<TypeParam> plain(Options{{"obs", "rgb"}});
  const std::vector<uint8_t> first = plain.obs;
  plain.Play(15);
  EXPECT_TRUE(plain.obs != first);
  const auto [channels, height, width] = plain.engine.obs_shape();
  EXPECT_EQ(channels, 3);
  EXPECT_GE(std::min(height, width), 64);
  const int pixels = height * width;
  for (const bool last : {false, true}) {
    for (const bool floats : {false, true}) {
      const auto painter = MakePainter(TypeParam::kDescription, plain.engine.field(),
                                       {.channels_last = last, .floats = floats});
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
template <class G, class GameScene>
void ExpectSafeToDraw(const typename G::State& state, int frame) {
  constexpr uint8_t kUntouched = 0xff;  // No ink and no colour that a scene uses.
  const Frame drawn = FrameOf<G, GameScene>(state, frame);
  EXPECT_LT(std::ranges::max(drawn.pixels), kFirstFlame + kFlames.size());
  EXPECT_THAT(GameScene::Print(state).Ansi(state.status), EndsWith("\x1b[0m"));
  const ScenePainter<G, GameScene> painter(G::FieldOf(state), {});
  std::vector<uint8_t> image(3 * painter.width() * painter.height() + 1, kUntouched);
  painter.Paint(&state, image.data());
  EXPECT_EQ(std::ranges::count(image, kUntouched), 1);
  EXPECT_EQ(image.back(), kUntouched);
}

// Not inlined: under ASan, Clang 14 leaks the argument's stack space until the catcher returns.
template <class G>
GRIDCADE_NOINLINE bool IsValid(const typename G::State& state) {
  try {
    CheckState<G>(state);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

TYPED_TEST(RendererTest, AnyValidStateIsSafeToDraw) {
  using G = TypeParam;
  constexpr Timing kTiming = Scene<G>::kTiming;
  Rng rng(2);
  auto state = testing::Start<G>();
  for (int drawn = 0; drawn < 100; ++drawn) {
    for (int attempt = 0; attempt < 100; ++attempt) {
      auto changed = state;
      WalkMembers(changed, [&](const Member& member) {
        const auto [name, number, min, max, added_as] = member;
        if (!rng.Chance(1, 200)) return number;
        const std::array choices = {min, max, std::clamp<int64_t>(rng.Below(32), min, max)};
        return choices[rng.Below(choices.size())];
      });
      if (IsValid<G>(changed)) state = changed;
    }
    // Events show only while they are recent.
    auto shown = state;
    if constexpr (requires { shown.events; }) {
      for (auto& event : shown.events.ring) event.step = shown.status.steps - rng.Below(3);
    }
    ExpectSafeToDraw<G, Scene<G>>(shown,
                                  rng.Below(kTiming.frames_per_step + kTiming.frames_after_end));
  }
}

TYPED_TEST(RendererTest, AGameWithoutASceneIsDrawnFromItsPlanes) {
  using G = TypeParam;
  using Plain = PlanesScene<G>;
  const auto first = testing::Start<G>();
  auto later = first;
  for (int step = 0; step < 3; ++step) Advance<G>(later, 1);
  later.status = first.status;
  const Frame before = FrameOf<G, Plain>(first);
  const Frame after = FrameOf<G, Plain>(later);
  EXPECT_TRUE(before.pixels != after.pixels);
  EXPECT_NE(Plain::Print(first).Ansi(first.status), Plain::Print(later).Ansi(first.status));
  ExpectSafeToDraw<G, Plain>(later, 0);
}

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
