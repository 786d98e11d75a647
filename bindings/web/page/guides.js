// What the page adds to a game's description, for people. A game works without an entry here.

/** @import { Game } from "./types.js" */

/**
 * @typedef {object} Guide
 * @property {string} title
 * @property {[string, string][]} [legend] The characters of a level, and what each means.
 * @property {string} [pieces] Those that a keyboard lacks.
 * @property {string} [example] A small level to start from.
 */

const STROKES = "─│┌┐└┘├┤┬┴┼";

/** @type {Record<string, Guide | undefined>} */
const GUIDES = {
  breakout: {
    title: "Breakout",
    legend: [
      ["#", "a brick, in up to 14 columns and 7 rows"],
      [".", "a gap"],
    ],
    example: `\
..###....###..
.#####..#####.
.############.
..##########..
...########...
.....####.....
......##......
`,
  },
  crush_roller: {
    title: "Crush Roller",
    legend: [
      ["┌─┐", "roads, with no dead end"],
      ["player 6,5", "the start, as column,row from 0"],
      ["fish 0,0 12,0", "where the fish start"],
      ["bridge …", "the ends of two bridges, one across and one down, each over a ┼"],
    ],
    pieces: STROKES,
    example: `\
┌──┬──┬──┬──┐
│  │  │  │  │
├──┼──┤  │  │
│  │  ├──┼──┤
│  │  │  │  │
└──┴──┴──┴──┘

player 6,5
fish 0,0 12,0
bridge 0,2 6,2 9,0 9,5
`,
  },
  pacman: {
    title: "Pac-Man",
    legend: [
      ["#", "a wall"],
      [". o", "a dot, an energizer"],
      ["P G F", "the player, ghosts, fruit"],
      ["_", "an empty cell; two on opposite edges make a tunnel"],
      ["┌─┐", "or draw the corridors, in place of the walls"],
    ],
    pieces: STROKES,
    example: `\
###################
#o.......#.......o#
#.##.###.#.###.##.#
#........G........#
#.##.#.#####.#.##.#
_....#.#####.#...._
#.##.#.#####.#.##.#
#....#...F...#....#
#.##.###.#.###.##.#
#..#.....P.....#..#
##.#.#.#####.#.#.##
#o...#.......#...o#
###################
`,
  },
};

/** @type {(game: Game) => Guide} */
export const guideOf = (game) => GUIDES[game.name] ?? { title: game.title };

/** @param {Game} game */
export const titleOf = (game) => guideOf(game).title;
