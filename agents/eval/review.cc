#include "agents/eval/review.h"

#include <cstring>

#include "envs/base/memory.h"

namespace gridcade {
namespace {

Engine EngineToReview(const Schedule& schedule) {
  Options options = ForWholeEpisodes(WithoutBots(PlayOptions(schedule.options)));
  options["events"] = "true";
  const Description& game = FindGame(schedule.game).description;  // A task may have other actions.
  return {TableOf(game).name, game.num_players(), options};
}

}  // namespace

Reviewer::Reviewer(const Schedule& schedule) : engine_(EngineToReview(schedule)) {}

Review Reviewer::Of(uint64_t seed, std::span<const Action> actions) {
  const GameTable& game = engine_.entry();
  const std::span<const Named> causes = game.description.causes;
  const Block before = AllocateBlock(game.layout.state_bytes);
  Review review;
  engine_.Reset({.seeds = Seeds(engine_.rows(), seed)});
  for (; !actions.empty(); actions = actions.subspan(engine_.rows())) {
    const Status earlier = engine_.status(0);
    std::memcpy(before.get(), engine_.state(0), game.layout.state_bytes);
    engine_.Step(actions.first(engine_.rows()), buffers_.outputs());
    const EventCounts& events = *buffers_.outputs().events;
    for (size_t kind = 0; kind < events.size(); ++kind) review.events[kind] += events[kind];
    const Status& status = engine_.status(0);
    if (status.lives >= earlier.lives || game.match.step) continue;
    review.lost_lives.push_back(
        {status.steps, earlier.stage, game.PlanesOf(before.get()).focus(),
         status.cause < causes.size() ? causes[status.cause].name : "unknown"});
  }
  return review;
}

}  // namespace gridcade
