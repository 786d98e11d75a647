#include "render/hud.h"

#include <string>

#include "envs/base/text.h"
#include "render/font.h"

namespace gridcade::render {

void DrawHud(Canvas& canvas, const Status& status, const Sprite& life, const Pose& pose) {
  constexpr int kMostIcons = 4;
  const int width = canvas.bounds().width;
  TextStyle style = {kWhite, kHudScale, Align::kLeft, true};
  Write(canvas, ScoreText(status.score), kScoreCorner, style);
  Write(canvas, Concat("STAGE ", status.stage), {width / 2, kScoreCorner.y},
        {Light(kSky), kHudScale, Align::kCentre, true});

  const int pitch = life.width() * pose.scale + 3;
  int right = width - kScoreCorner.x;
  if (status.lives > kMostIcons) {
    style.align = Align::kRight;
    Write(canvas, std::to_string(status.lives), {right, kScoreCorner.y}, style);
    right -= (kGlyphWidth + 1) * kHudScale;
  }
  for (int i = 0; i < (status.lives > kMostIcons ? 1 : status.lives); ++i) {
    canvas.Draw(life, {right - i * pitch - pitch / 2, kHudHeight / 2}, pose);
  }
}

void DrawGameOver(Canvas& canvas, bool offers_retry) {
  constexpr int kTitleScale = 4;
  constexpr int kLineGap = 14;
  const Point centre = canvas.bounds().centre();
  const int half_title = kGlyphHeight * kTitleScale / 2;
  const Rect panel = {centre.x - 122, centre.y - 28, 244, offers_retry ? 84 : 56};
  canvas.FillRounded(panel.Grown(2), 8, Dark(kSteel));
  canvas.FillRounded(panel, 6, Dark(kNight));
  Write(canvas, "Game Over", {centre.x, centre.y - half_title},
        {kRed, kTitleScale, Align::kCentre});
  if (!offers_retry) return;
  Write(canvas, "Retry Press S Key", {centre.x, centre.y + half_title + kLineGap},
        {kWhite, kHudScale, Align::kCentre});
}

}  // namespace gridcade::render
