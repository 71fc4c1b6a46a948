// What each built-in scenario teaches.

import { backend } from "../net/backend.js";
import { t } from "../ui/text.js";

/** These are loaded paused, since their lessons begin with a prediction. */
export const BEGIN_PAUSED = ["evolution", "arms_race"];

/**
 * By subject, in the order in which a newcomer should meet them.
 * @returns {[subject: string, lessons: Record<string, string>][]}
 */
export const lessons = () => [
  [
    t("Start here"),
    {
      worksheet: t("Four if-then rules make a living flock. Start here with a class."),
      classic: t("Three rules are enough: keep apart, fly alike, stay together."),
      meadow: t("Hunger, rocks and a hunter: how a flock weighs what it wants."),
    },
  ],
  [
    backend.isLocal ? t("Games") : t("Games for a class"),
    {
      hawks: t("Every player flies a hawk. Which starling is easiest to catch?"),
      survive: t("Every player flies a starling. Where are you safe from the hawks?"),
      designers: t("Players design a species and release it. Whose has the most children?"),
      worksheet_cup: t("Every player writes the rules of five prey. Whose eat most and get away?"),
      pack: t("Every player writes the rules of three wolves. Whose work best together?"),
      herding: t("Players are sheepdogs, and bring the sheep into the pen together."),
    },
  ],
  [
    t("Ecology and evolution"),
    {
      ecosystem: t("Grass, grazers and hunters are in balance. Can you upset it?"),
      wolves: t("Wolves eat sheep, and sheep eat grass. Watch them rise and fall."),
      safety: t("Flockers and loners under the same hawks. Who gets caught?"),
      evolution: t("Watch loners evolve into a flock, one catch at a time."),
      arms_race: t("Hunters and prey evolve speed and sight, and both have a price."),
    },
  ],
  [
    t("Flocks and schools"),
    {
      murmuration: t("Thousands of starlings turn as one, and no bird is in charge."),
      starlings: t("Each bird minds its seven nearest neighbors, however far they are."),
      mill: t("A school of fish swims in a circle that none of them planned."),
      startle: t("Alarm crosses a school faster than any fish can swim."),
      zones: t("One slider turns a swarm into a ring, and a ring into a stream."),
      leaders: t("A few who know the way can steer all the others."),
      reynolds: t("The three rules of flocking, as formulas that you can change."),
      natural: t("How far each bird can see shapes the whole flock."),
    },
  ],
  [
    t("Scent, light and wind"),
    {
      ants: t("No ant knows the way, yet a trail of scent leads them all to the sugar."),
      slime: t("Specks that follow one another’s trails weave a living network."),
      shade: t("A school finds the shade, though no fish is looking for it."),
      wind: t("A flock shows the wind as it swirls."),
    },
  ],
  [
    t("Crowds and contagion"),
    {
      epidemic: t("An illness spreads through a crowd. Does staying put help?"),
      lanes: t("Two streams of walkers sort themselves into lanes."),
      doorway: t("A crowd leaves a room. How much does a wider door help?"),
    },
  ],
  [
    t("Order from disorder"),
    {
      fireflies: t("Each firefly follows its neighbors, and soon all flash as one."),
      swarmalators: t("Each dancer has a rhythm, and like rhythms draw together."),
      particle_life: t("Four kinds pull and push one another, and come alive."),
      vicsek: t("Add randomness, and see where order breaks down."),
      vicsek_1995: t("A famous physics paper, word for word in one formula."),
      crystal: t("One number decides between a solid and a liquid."),
    },
  ],
  [
    t("Art and large numbers"),
    {
      portrait: t("A flock spells your word, or paints your picture."),
      canvas: t("Simple rules can paint. Every boid has a color of its own."),
      million: t("A million birds move like weather. It needs a fast computer."),
      benchmark: t("Plain flocking, to measure how fast a computer is."),
    },
  ],
];
