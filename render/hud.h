// The text that every game's frames share.
#pragma once

#include "envs/core/game.h"
#include "render/canvas.h"

namespace gridcade::render {

inline constexpr int kHudHeight = 28;
inline constexpr Size kLeastFrame = {300, 160};  // Holds the top line and the game-over screen.
inline constexpr Point kScoreCorner = {8, 7};
inline constexpr int kHudScale = 2;

// Along the top: the score at the left, the stage in the middle, and an icon a life at the right.
void DrawHud(Canvas& canvas, const Status& status, const Sprite& life, const Pose& pose);

void DrawGameOver(Canvas& canvas, bool offers_retry);

}  // namespace gridcade::render
