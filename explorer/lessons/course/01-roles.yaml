title: Model, inference and learning
summary: Three jobs that are easy to confuse. Change each in turn, and see what moves.
minutes: 8
slides:
  - say: |
      Welcome. Press → to go on and ← to go back. When you are asked something, press the number of your answer. You can leave with q at any time, and your place is kept.

      To label a sentence, three things must be done. A MODEL gives scores. INFERENCE searches for the answer with the best score. LEARNING changes the model so that right answers score well.

  - lab: scores
    table: |
      scores    N   V
      ducks     3   1
      duck      2   1
      waves     1   2
      from N    1   1
      from V    2  -3
    gold: N V N
    decoder: independent
    view: scores
    say: >
      This is a whole model's work for "ducks duck waves": is each word a noun (N) or a verb (V)? On the left,
      emissions say how well a label suits a word. On the right, transitions say how well one label follows
      another. Higher is better.

  - ask: >
      A path gives each word a label. Its score is the sum of its three emissions and two transitions. What
      does N V N score?
    fact: score for N V N
    because: Emissions 3 + 1 + 1, and transitions 1 + 2.

  - view: lattice
    say: >
      The scores say nothing about which path to answer with. That is the job of inference, also called
      decoding. The simplest decoder takes the highest emission at each word. It has done "ducks".
    move: next

  - move: next
    because: It answers {output}, and has never read a transition.

  - decoder: exhaustive
    say: >
      Now keep the model and change the inference. This decoder tries all {count} paths. Step through them
      with →.
    until: last

  - ask: The decoder changed. Did the score of the path N V N change?
    choices: [Yes, "No"]
    right: "No"
    because: Scores belong to the model. A decoder only decides which of them get looked at.

  - decoder: greedy
    step: 2
    say: A third decoder, greedy search, goes left to right and adds in the transitions.
    move: next

  - decoder: viterbi
    view: verdict
    expect: {blame: model error}
    say: >
      Every decoder here answers {output}, which scores {score}. But the sentence means that ducks avoid
      waves: N V N, which scores only {score for N V N}. The bars show which scores pull for which answer.

  - view: scores
    ask: The search found the highest score, and the answer is wrong. Whose fault is that?
    choices: [search error, out of reach, model error]
    fact: blame
    because: No better search can help. The scores themselves must change.

  - learn: 1
    say: >
      That is learning. One step raises the scores that the right answer uses, and lowers those that the wrong
      one uses. Look at "duck" and "waves": N V N now scores {score for N V N}, and N N V {score for N N V}.

  - ask: Which path does the best search find now?
    choices: [N N V, N V N, N N N, V N V]
    fact: output
    because: The same decoder gives a new answer, because the model has changed.

  - lab: tag
    text: Ducks swim in the lake.
    step: last
    say: >
      A real model works the same way, with 17 labels and scores that were learnt from 200,000 labelled
      words. Press t to try a sentence of your own, and q to come back.

  - lab: none
    ask: You replace greedy search by a better search, and retrain nothing. What can change?
    choices: [The score of each path, The weights, Which path is found]
    right: Which path is found
    because: Inference picks among paths. It leaves their scores alone.

  - ask: Which of the three jobs needs to be told the right answers?
    choices: [Learning, The model, Inference]
    right: Learning
    because: The model and inference run on any new sentence. Only learning needs labelled examples.
