// All that a host needs to play every game. The test `standalone_rules` links only what Play
// reaches, and checks that this needs no heap, no exception and no system call.
#include "envs/core/game_types.h"
#include "envs/core/slot.h"
#include "envs/obs/bit_planes.h"

namespace gridcade {

extern "C" void Play(const EpisodeRules& rules, const void* setup, void* slot, Action action,
                     BitPlanes& planes) {
  GamesIn<GameList>::ForEach([&]<class G>(G) {
    Slot<G>& own = *static_cast<Slot<G>*>(slot);
    if (HasEnded(rules, own)) StartEpisode(rules, *static_cast<const GameSetup<G>*>(setup), own);
    StepSlot(rules, own, action);
    G::Observe(own.state, planes);
  });
}

}  // namespace gridcade
