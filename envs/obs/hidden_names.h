// The option `hide`, as text: names of planes and gauges, as "a+b", "a,b" or "[a, b]". "gauges" is
// all the gauges. "gauges.NAME" is one, and so is its bare name, unless a plane has that too.
#pragma once

#include <string>
#include <string_view>

#include "envs/obs/sight.h"

namespace gridcade {

struct HiddenNames {
  Hidden hidden;
  // Sorted, and joined by '+'. It means what the typed text does in any game that has the names.
  std::string canonical;
  std::string unknown;  // A name that the game lacks, if there is one. Those are left out.
};

HiddenNames ReadHidden(const Description& game, std::string_view text);

// Words it for people: "ball, the gauge speed".
std::string InWords(const Description& game, Hidden hidden);

}  // namespace gridcade
