// Draws any of MinAtar's games from its objects. A scene says how each kind of them looks.
#pragma once

#include <span>
#include <string_view>

#include "render/planes_scene.h"

namespace gridcade::render {

struct Look {
  const Sprite* sprite;  // It faces right. Null for a kind that the ground shows.
  Color hue;
  // Two columns in a terminal.
  std::u32string_view right;
  // Only a kind whose state has the sign of its heading needs this.
  std::u32string_view left = {};
};

struct MinAtarArt {
  std::span<const Look> looks;  // Indexed by kind of object, from 1.
  Color (*ground)(const BitPlanes& planes, int x, int y);
};

Size MinAtarFrameSize();
void DrawMinAtar(const Description& game, const MinAtarArt& art, const void* state,
                 const Status& status, Canvas& canvas);
Terminal PrintMinAtar(const Description& game, const MinAtarArt& art, const void* state);

// obs=rgb is made from the planes, so it shows no more than they do.
template <AnyGame G, const MinAtarArt& Art>
struct MinAtarScene : PlanesScene<G> {
  static Size FrameSize(const FieldShape& /*field*/) { return MinAtarFrameSize(); }
  static void Draw(const typename G::State& state, const Moment& /*moment*/, Canvas& canvas) {
    DrawMinAtar(G::kDescription, Art, &state, state.status, canvas);
  }
  static Terminal Print(const typename G::State& state) {
    return PrintMinAtar(G::kDescription, Art, &state);
  }
};

}  // namespace gridcade::render
