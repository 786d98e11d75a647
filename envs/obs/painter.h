// How the renderer plugs obs="rgb" into an engine, which does not depend on it.
#pragma once

#include <cstdint>
#include <memory>

#include "envs/obs/format.h"
#include "envs/spaces/description.h"

namespace gridcade {

class Painter {
 public:
  virtual ~Painter() = default;

  virtual int width() const = 0;  // Pixels.
  virtual int height() const = 0;

  // Writes the image of `state`, which is the game's State, in the layout and type that the
  // painter was made for: bytes from 0 to 255, or floats from 0 to 1. Several threads call this
  // at once, and it must not allocate.
  virtual void Paint(const void* state, uint8_t* out) const = 0;
};

using PainterFactory = std::unique_ptr<Painter> (*)(const Description& game,
                                                    const FieldShape& field,
                                                    const ObsOptions& options);

}  // namespace gridcade
