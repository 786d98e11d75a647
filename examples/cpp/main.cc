// Plays a batch of Breakout at random, and reads the results through Eigen maps.
#include <gridcade/gridcade.h>

#include <iostream>
#include <random>

int main() try {
  gridcade::Batch batch = gridcade::MakeBatch("breakout", 256, {{"lives", "1"}});
  batch.Reset(/*seed=*/0);

  std::mt19937 generator(0);
  std::uniform_int_distribution<int> any_action(0, batch.game().num_actions() - 1);
  double points = 0;
  Eigen::Index episodes = 0;
  for (int step = 0; step < 1000; ++step) {
    for (int& action : batch.actions()) action = any_action(generator);
    batch.Step();
    points += batch.rewards().sum();
    episodes += batch.terminated().count();
  }

  const auto observations = batch.observations();  // One row for each environment.
  std::cout << episodes << " episodes ended, with " << points << " points in all.\n"
            << "The first observation has " << observations.row(0).count() << " of its "
            << observations.cols() << " cells set.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
