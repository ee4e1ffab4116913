title: Can the old man the boats?
summary: A short lesson to copy from.
slides:
  - lab: scores
    table: |
      scores    N   V   A   D
      the       0   0   0   5
      old       2   0   3   0
      man       3   2   0   0
      the       0   0   0   5
      boats     4   1   0   0
      from N   -1   2  -2  -4
      from V    0  -3   0   2
      from A    2  -3   0  -4
      from D    2  -4   2  -4
    gold: D N V D N
    decoder: greedy
    say: Greedy search reads from left to right. Step on, and watch it walk down the garden path.
    until: 4

  - say: Your turn.
    move: next

  - step: last
    ask: Greedy ends with {output}. Whose fault is that?
    choices: [model error, search error]
    fact: blame
    because: The path {output of viterbi} scores {gap} more.

  - ask: What is the narrowest beam that keeps the right answer?
    fact: smallest beam

  - compare: greedy, beam:2, viterbi
    step: last
    say: Here they are side by side.
