title: Parsing
summary: What makes a tree, the readings of an ambiguous sentence, and the best tree by Chu-Liu-Edmonds.
minutes: 9
reading:
  - slp 19.1, relations and trees
  - slp 19.3, graph-based parsing
  - eisenstein 11
slides:
  - id: parsing-1
    lab: parse
    text: I saw the person on the hill with a telescope
    decoder: mst
    view: tree
    expect: {choice at 2: ROOT}
    say: >
      A parser gives every word one **head**: the word that it hangs from. Each arrow, or **arc**, runs from a
      head to its **dependent**, and its label names their relation. One word, here "saw", hangs from ROOT.
      The whole is a **dependency tree**.

  - id: parsing-2
    step: last
    expect: {choice at 10: saw, probability of hill at 10: "> 0.01"}
    say: >
      Who has the telescope? The model says that I saw with it. Under the words are heads that "telescope"
      did not get, with their chances. The model weighs every arc that could be drawn.

  - id: parsing-3
    view: k best
    expect: {count: 1000000000}
    say: >
      Counting all trees, even those whose arcs cross, ten words have {count}. Each arc shows how sure
      the model is of it.
    move: next

  - id: parsing-4
    until: 4
    expect: {choice at 10: saw, probability of hill at 10: "> 0.01", probability of person at 7: "> 0.01"}
    say: >
      Each of these trees is a reading: the telescope is mine or it stands on the hill, and either I am on
      the hill or the person is. Step on with →. A star marks the arcs that differ from the best tree.

  - id: parsing-5
    lab: scores
    file: samples/tree-cycle.json
    decoder: independent
    view: scores
    say: >
      How is the best tree found? Here each arc has a score s, and a tree scores the sum of its arcs. Such a
      model is **arc-factored**: score(tree) = Σ s(head, word). The simplest idea is to take the best head
      in each row.

  - id: parsing-6
    view: heads
    say: Be the decoder. The candidates are under the words.
    move: next

  - id: parsing-7
    step: 3
    say: >
      In a tree, following heads from any word leads to ROOT. Arcs that lead round in a circle are a
      **cycle**.
    move: next
    because: These heads score {score}, more than any tree, but they are no tree.

  - decoder: mst
    step: 4
    expect: {contractions: 1}
    say: >
      Arcs that reach every word from ROOT, each in just one way, are a **spanning tree**. We want the
      **maximum spanning tree**, the one that scores most. The **Chu-Liu-Edmonds** algorithm finds it. It too
      starts from the best heads, and then mends each cycle.

  - id: parsing-8
    step: 4
    say: >
      Some arc must come in from outside. It will replace the cycle's own arc into that word, so it is worth
      s(new arc) − s(arc replaced).
    move: next
    because: The arc with the highest score of its own is not the best way in.

  - id: parsing-9
    until: last
    say: >
      The cycle is now **contracted** to a single node, which takes its best head like any word. With no cycle
      left, the node is opened again, and just one of its arcs is dropped. Step on with →.

  - id: parsing-10
    view: scores
    step: last
    ask: The ● marks the arcs of the tree that it found. What does the tree score?
    fact: score
    because: >
      Three words have {count} trees with one word on ROOT, counting those whose arcs cross. None scores more.

  - lab: scores
    file: samples/tree-two-cycles.json
    decoder: mst
    step: 5
    until: last
    say: >
      Sometimes once is not enough. Here the best way into the cycle comes from "milk", which itself hangs from the
      cycle. So contract again, and rescore the rescored arcs in the same way. Arcs *out* of a contracted node keep
      their scores. Step on.

  - id: parsing-11
    file: samples/tree-two-roots.json
    decoder: mst
    step: 3
    say: >
      A sentence has one main word, so only one word may hang from ROOT. Here two want to. Under the words is
      the next best head of each.
    move: next
    because: Again the cheapest repair wins.

  - lab: none
    say: |
      # Chu-Liu-Edmonds
      1. Give each word its best head. If there is no cycle, go to step 4.
      2. Otherwise contract a cycle, and rescore each arc into it.
      3. Solve the smaller problem in the same way, then open the cycle.
      4. If several words hang from ROOT, keep just one there, at the least cost.

      It is exact, and its arcs may cross. Written with care, its work grows like n^{2} for n words.

  - lab: scores
    file: samples/tree-practice.json
    decoder: independent
    view: scores
    step: last
    say: A fresh problem. The best head in each row is marked, and those heads make a cycle. Find the best way into it.
    ask: What does the best tree score?
    fact: score of mst
    because: ROOT→swim is worth 4 − 7, and ROOT→Fish only 5 − 9. So the tree has 9 + 4 + 8.
