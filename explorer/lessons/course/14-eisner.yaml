title: Eisner's algorithm
summary: The best tree without crossing arcs, built from triangles and trapezoids.
minutes: 10
reading:
  - slp 19.1, projectivity
  - slp 18.6, CKY, which fills a chart in the same order
  - eisenstein 11
slides:
  - lab: scores
    file: samples/tree-cycle.json
    decoder: eisner
    view: tree
    expect: {count: 7, count of mst: 9}
    say: >
      In this tree no two arcs cross. So each word, with all that hangs from it, covers one unbroken stretch of
      the sentence. Such a tree is **projective**. Of the {count of mst} trees over three words, {count} are.

  - view: scores
    say: These are the arc scores of the last lesson. All the numbers to come are sums of them.

  - id: parsing-12
    view: chart
    step: 1
    say: >
      A projective tree can be put together from stretches of words, or **spans**. Eisner's algorithm finds the
      best way to build each short span once, keeps its score in a **chart**, and reuses it in longer spans.
      That is **dynamic programming**.

  - id: parsing-13
    step: 4
    expect: {item: eat→Birds, item score: 10}
    say: >
      Spans have two shapes, both tall at their head. A word alone is the smallest triangle, and scores 0.
      Take two triangles side by side, with their heads at the outer ends, and join the heads by an arc. That
      is a trapezoid, an **incomplete span**: "Birds" has its head, but may yet take words on its left.

  - step: 6
    expect: {item: Birds…eat, item score: 10}
    say: >
      Now join the trapezoid to the triangle that holds the far side of "Birds", here nothing but the word.
      The result is a triangle again, a **complete span**: a head, with all the other words hanging from it.
      Only the head can still take more.

  - id: parsing-14
    step: 11
    say: >
      A longer span can be joined in several places, or **split points**. Each row is one, with its parts'
      scores from the chart.
    move: next
    because: The loser is forgotten for good. Nothing outside the span can make it better.

  - id: parsing-15
    step: 13
    say: An incomplete span adds three scores. They are its two triangles' and its arc's own.
    move: next

  - step: 14
    say: |
      A rule that builds scores from smaller ones is a **recurrence**. Write C(i→j) and I(i→j) for the best complete and incomplete spans from head i to word j:
      I(i→j) = max_{k} [ C(i→k) + C(j→k+1) ] + s(i, j)
      C(i→j) = max_{k} [ I(i→k) + C(k→j) ]
      Here k is the split point, and s an arc's score. Spans that face left mirror these.

  - step: 17
    say: >
      The last span is the triangle from ROOT over the whole sentence. ROOT takes just one word, so in a
      trapezoid from ROOT, the left triangle is always ROOT alone.
    move: next
    because: The split is at the word that hangs from ROOT.

  - id: parsing-16
    step: 18
    until: last
    say: >
      That span holds the best score, {score}. To find the tree, take each span apart where it was joined.
      Every trapezoid gives up one arc. This is the **backtrace**. Step on with →.

  - id: parsing-17
    file: samples/tree-crossing.json
    decoder: mst
    view: tree
    expect: {choice at 4: Guests}
    say: >
      In "Guests arrived who sang", "sang" belongs to "Guests", so its arc crosses the one from ROOT. The tree
      is **non-projective**. Chu-Liu-Edmonds found it, and it scores {score}.

  - id: parsing-18
    ask: Eisner's algorithm joins only spans that lie side by side. Will it find this tree?
    choices:
      Yes: A span is unbroken, but "Guests … who sang" has "arrived" in the middle.
      No, its arcs never cross: ""
      Only if the sentence is short: Length makes no difference to which trees spans can build.
    right: No, its arcs never cross
    because: Its best tree here scores {score of eisner}.

  - id: parsing-19
    decoder: eisner
    view: tree
    expect: {blame: out of reach}
    say: >
      Here is Eisner's best, with the right arc under the words. English loses little by this, and Latin much.
      In two collections of trees that people drew, or **treebanks**, arcs cross in about 2% of the English
      sentences (the Web Treebank's dev set) and about 40% of the Latin (Perseus).

  - id: parsing-20
    lab: none
    ask: >
      A span is fixed by its two ends. How does the work of Eisner's algorithm grow with the number of words,
      n?
    choices:
      like n^{2}: That is the number of spans, but each one also tries its split points.
      like 2^{n}: The trees multiply even faster than that, but the chart never lists them.
      like n^{3}: ""
    right: like n^{3}
    because: There are about n^{2} spans, and each tries up to n split points.

  - lab: scores
    file: samples/tree-practice.json
    decoder: eisner
    view: scores
    say: >
      A fresh problem. A triangle of one word scores 0, and one of two words scores its arc. The incomplete span
      Fish→fast is two facing triangles, headed by "Fish" and by "fast", plus its own arc.
    ask: '"Swim" can go in either triangle. What is the best score of that span?'
    right: 10
    because: With "Fish" it scores 7 + 0, and with "fast" 0 + 2. The better is 7, and the arc Fish→fast adds 3.
