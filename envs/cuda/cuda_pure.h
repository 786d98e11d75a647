// A pure call on a GPU.
#pragma once

#include "envs/pure/pure_game.h"

namespace gridcade::cuda {

// Like PureGame::Run, on the GPU that holds the call's arrays. It waits only until they have been
// checked. `stream` is a cudaStream_t.
void RunPure(const pure::PureGame& game, const pure::Call& call, void* stream);

}  // namespace gridcade::cuda
