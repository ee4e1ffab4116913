title: Hidden Markov models
summary: Guess the weather from the ice creams eaten. Likelihood, decoding, and learning with no labels.
minutes: 12
reading:
  - slp A.2, the model and its three problems
  - slp A.3, likelihood
  - slp A.4, decoding
  - slp A.5, Baum-Welch
  - slp 17.4, an HMM as a tagger
  - eisenstein 7
slides:
  - say: |
      Someone noted how many ice creams they ate on three days: 3, then 1, then 3. Was each day hot or cold?

      The weather is a **hidden state**, and the ice creams are the **observations**. A **hidden Markov model**, or HMM, assumes two things.
      - Today's state depends only on yesterday's: the **Markov assumption**.
      - Today's observation depends only on today's state.

      The example is Jason Eisner's, with the numbers that Jurafsky and Martin give it.

  - lab: scores
    file: samples/ice-cream.json
    decoder: forward-backward
    view: scores
    say: >
      An HMM's weights are probabilities, so each row adds up to 1. Here the emissions have a row for each
      *state*. The emission b_{j}(o) is the chance of observing o, given state j: on a hot day, eating 3 has
      0.4. The transition a_{ij} is the chance that state j follows state i. The start row, π, is for the
      first day.

  - say: The chance of some weather *and* the ice creams is a product, as a path's weight was.
    ask: What is it for hot and then cold, with 3 and then 1 eaten? Multiply start, emission, transition and emission.
    fact: cell cold at 2 of viterbi
    within: 0.001
    because: 0.8 to start hot, 0.4 to eat 3, 0.4 to turn cold, and 0.5 to eat 1.

  - view: lattice
    step: 3
    say: >
      An HMM is asked three questions. The first is **likelihood**: how probable is this diary, whatever the
      weather? That is a sum over all paths, so the forward algorithm answers it. Each column is a day t,
      over what was eaten, o_{t}.

      α_{t}(j) = Σ_{i} α_{t-1}(i) × a_{ij} × b_{j}(o_{t})

  - say: Next is cold on day 2. Cold follows hot with 0.4, and cold with 0.5. On a cold day, 1 ice cream has 0.5.
    ask: What is its α?
    fact: alpha cold at 2
    within: 0.001
    because: (0.32 × 0.4 + 0.02 × 0.5) × 0.5. It is the chance of eating 3 and then 1, with day 2 cold.

  - step: 7
    say: >
      The last two α add up to {z}. In an HMM, Z is the probability of the observations: about 3 in 100 such
      diaries would read 3 1 3.

  - decoder: viterbi
    step: 2
    say: >
      The second question is **decoding**: which weather is likeliest? Viterbi takes the max in place of the sum.

      v_{t}(j) = max_{i} v_{t-1}(i) × a_{ij} × b_{j}(o_{t})
    move: next

  - move: next

  - move: next
    because: Hot is likelier to follow hot, but cold was the better cell to come from.

  - step: last
    say: >
      The backtrace gives {output}. The chance of that weather *and* these ice creams is {score}. The chance of
      these ice creams is {z}.
    ask: Given the ice creams, how probable is that weather, from 0 to 1?
    fact: probability
    within: 0.01
    because: It is {score} / {z}. Even the best path is more likely wrong than right.

  - decoder: forward-backward
    step: 13
    say: >
      To ask about day 2 alone, when 1 was eaten, use posterior decoding. A textbook calls the marginal γ
      (gamma).
    move: next
    because: That is 0.069 × 0.25 / {z}.

  - lab: scores
    file: samples/ice-cream-diary.json
    view: baum-welch
    step: 1
    say: >
      The third question is **learning**: where do the tables come from? Here is another diary, of whether
      soup, tea or ice was ordered each day. If it gave the weather too, we would just count. It does not, so
      start with a rough guess at the tables, and improve it in rounds of two steps.

  - step: 2
    say: >
      The **E step** runs forward-backward with that guess, to find how likely each day was to be hot or cold.
      A day that is 70% hot counts as 0.7 of a hot day: an **expected count**. A pair of days, in states i and
      then j, counts as

      ξ_{t}(i, j) = α_{t}(i) × a_{ij} × b_{j}(o_{t+1}) × β_{t+1}(j) / Z

  - say: >
      The **M step** makes new tables from those counts, as if they had been seen. Suppose that a diary comes
      to 5.5 hot days, with ice ordered on 2.2 of them.
    ask: What is the new chance of ice on a hot day, from 0 to 1?
    right: 0.4
    because: >
      2.2 / 5.5. A transition is recounted from the pairs: those from i to j, out of all those from i.

  - step: 3
    until: 7
    say: >
      Better tables give better guesses, so repeat. This is the **Baum-Welch algorithm** (some books call all
      of it forward-backward), a case of expectation-maximisation, or EM. Step on. The fit is the log of the
      diary's likelihood, its log-likelihood, so higher is better.

  - step: last
    say: With no label at all, it has found a spell of soup between two spells of ice.
    ask: What does each round of Baum-Welch promise?
    choices:
      The likelihood does not fall: ""
      It will reach the best tables of all: It climbs to a nearby peak, and another first guess may find a higher one.
      The states are the true weather: It never sees the weather. The states are whatever explains the diary.
    right: The likelihood does not fall
    because: It may stop at a lesser peak, a **local maximum**, so the first guess matters.

  - lab: scores
    file: samples/dog-hmm.json
    decoder: forward-backward
    view: scores
    say: A fresh problem. A dog is fed or hungry, and you see it nap and then bark.
    ask: Use the forward algorithm. What is the probability of "nap bark"?
    fact: z
    within: 0.002
    because: >
      After the nap, α is {alpha fed at 1} for fed and {alpha hungry at 1} for hungry. After the bark it is
      {alpha fed at 2} and {alpha hungry at 2}, which add up to the answer.

  - decoder: viterbi
    view: scores
    ask: Which states are the likeliest for "nap bark"?
    choices:
      fed fed: That has {score for fed fed}, and another path has more.
      fed hungry: ""
      hungry hungry: That has {score for hungry hungry}, and another path has more.
    fact: output
    because: 0.5 × 0.8 × 0.5 × 0.6 = {score}.
