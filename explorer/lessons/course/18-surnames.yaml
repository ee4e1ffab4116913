title: "Workshop: a character RNN"
summary: A recurrent network reads a surname letter by letter and names its language. Then train your own.
minutes: 9
reading:
  - slp 13
  - eisenstein 3
  - eisenstein 6, recurrent networks
slides:
  - id: surnames-1
    lab: surname
    text: Kowalski
    expect: {languages: 18}
    say: >
      Which of {languages} languages is this surname from? Nobody wrote rules such as "ends in -ski". A
      **recurrent neural network**, or RNN, learnt its own from a list of names.

  - id: surnames-2
    expect: {leader: Russian}
    ask: No letter has been read, and yet {leader} leads with {confidence}. Why?
    choices:
      It has peeked at the name: Every name starts with this same guess.
      It had the most names in training: ""
      The start is random: It is the same every time.
    right: It had the most names in training
    because: With no evidence, the best guess is the commonest answer.

  - id: surnames-3
    step: 2
    expect: {units: "> 1"}
    say: >
      It reads one letter at a time. Its memory is a **hidden state** h of {units} numbers, a few of which are
      drawn under each letter. Each letter is a list of numbers too, x. The simplest RNN weighs the old state by U
      and the letter by W, and tanh squeezes each sum between -1 and 1. That loop is what "recurrent" means:

      h_{t} = tanh(U h_{t-1} + W x_{t})

  - id: surnames-4
    expect: {leader: Japanese}
    say: >
      After each letter the state gives every language a score, and a softmax turns those into probabilities.
      Make a guess, thinking of names such as Kobayashi.
    move: next

  - id: surnames-5
    expect: {leader: Polish}
    say: Guess again. Which of these languages has names that start "Kow"?
    move: next
    because: Alone, a "w" says little. After "Ko" it says a lot, since the state remembers what came before.

  - id: surnames-6
    expect: {leader: Polish}
    say: Step on, and watch the doubt drain away.
    until: last

  - id: surnames-7
    expect: {leader: Polish}
    ask: The network has {weights} weights. How many does it need for a name twice as long?
    choices:
      The same number: ""
      Twice as many: It takes twice the steps, but no step has weights of its own.
      Four times as many: No step has weights of its own.
    right: The same number
    because: Every letter goes through the same weights. Only the state changes.

  - id: surnames-8
    text: Marinakis
    step: 8
    expect: {leader: Russian}
    say: So far "Marinak" looks {leader}. But a later letter can outweigh all the earlier ones.

  - id: surnames-9
    step: 9
    expect: {leader: Greek}
    say: >
      Guess, from names that you have heard: Theodorakis, Xenakis.
    move: next
    because: Many Greek names end in "-akis".

  - id: surnames-10
    text: Zhu
    step: 4
    expect: {leader: Russian}
    say: >
      Every letter is read, and {leader} leads with {confidence}: think of Zhukov. One input is left, a mark
      that says "the name ends here".

  - id: surnames-11
    expect: {leader: Chinese}
    move: next
    because: That nothing follows is evidence too. Very short names are seldom Russian.

  - id: surnames-12
    text: Fernandez
    step: last
    expect: {leader: Spanish, lead: "> 1"}
    ask: >
      The softmax gives a language the weight exp(score). {leader} leads {rival} by a score of {lead}. What
      would a lead of 0 mean?
    choices:
      Both are impossible: A lead compares the two, and says nothing of how high they are.
      The leader is certain: That takes a very large lead.
      The two are equally likely: ""
    right: The two are equally likely
    because: Each point of lead multiplies the odds by e, about 2.7.

  - id: surnames-13
    lab: none
    say: >
      Training shows the network a name, and measures the **cross-entropy loss**:

      loss = -log P(the right language)

      It is 0 for a sure right answer, and grows as the right language gets less likely. The gradient says how
      each weight should move to lower it. It is worked out letter by letter, from the last to the first,
      which is **backpropagation through time**.

  - id: surnames-14
    say: >
      The simplest RNN rewrites its whole state at each letter, so early letters fade, and training can learn
      little from them: the **vanishing gradient**.

      This network is an **LSTM**, a long short-term memory. It has **gates**: numbers from 0 to 1 that it
      works out at each letter, and that say how much of its memory to keep, to write and to show.

  - id: surnames-15
    ask: What do the gates help with most?
    choices:
      Reading faster: Each gate is more work.
      Remembering letters from far back: ""
      Needing fewer weights: Each gate has weights of its own.
    right: Remembering letters from far back
    because: While a "keep" gate is open, the memory passes through a step unchanged.

  - id: surnames-16
    say: >
      **Accuracy** is the share of all names that are right. A language's **F1** is high only if its names are
      found, and few others are taken for it. **Macro-F1** is the mean of those over the languages.
    ask: >
      Suppose that half of the names are Russian. Which measure exposes a model that ignores the small
      languages?
    choices:
      Accuracy: A small language has few names, so it hardly moves that.
      Training loss: That too is a sum over names, most of which are in large languages.
      Macro-F1: ""
    right: Macro-F1
    because: A small language counts as much as a large one.

  - id: surnames-17
    ask: >
      The lists repeat some names many times. What goes wrong if you split the lines at random, into a set to
      train on and a set to test on?
    choices:
      Test names were seen in training: ""
      Nothing: Copies of one name would land on both sides.
      The test set gets too small: It has the size that you choose.
    right: Test names were seen in training
    because: The score would reward memory. Remove repeats first, and keep each name on one side.

  - id: surnames-18
    lab: surname
    model: surname-languages
    text: Sanderson
    step: last
    expect: {lead: "< 2"}
    say: >
      It says {leader}, with {confidence}. A spelling is only a clue, and many names belong to several
      languages. Press t and try your own, then q to come back.

  - id: surnames-19
    lab: none
    say: |
      Now train one. In a shell, run:

      `decodelab train surname samples/names.txt -o mine.model`
      `decodelab explore surname Lahtinen --model mine.model`

  - id: surnames-20
    say: |
      Each line of that file is a name, a tab and a language. Add a language of your own to a copy of it, and keep some names apart in `held-out.txt`.

      Train again with `--cell tanh` (the simplest RNN), or with `--hidden 8` (a state of 8 numbers). Compare the models with:

      `decodelab eval surname held-out.txt --model mine.model`

  - id: surnames-21
    ask: The same kind of network can invent surnames. What must it predict after each letter?
    choices:
      The language: That is what this one predicts, and it writes nothing.
      The next letter: ""
      The length of the name: It can just predict the end mark when the time comes.
    right: The next letter
    because: >
      That is a language model. Try this:

      `decodelab generate --model surname-letters --k 5`

  - say: >
      A fresh problem. A toy RNN has a state of one number, which starts at 0. Its rule is
      h_{t} = 0.5 × h_{t-1} + x_{t}, where x is 4 for the letter "a" and 0 for "b".
    ask: What is the state after "aba"?
    right: 5
    because: It goes 4, 2, 5. Only a quarter of the first "a" is left, which is how early letters fade.
