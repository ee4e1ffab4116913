"""CorefUD: CoNLL-U whose last column marks mentions with `Entity=`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote, unquote

from engine.data.brackets import BracketReader, Label, write_brackets
from engine.data.conllu import HEAD, MISC, UPOS, ConlluWriter, read_conllu
from engine.data.document import Document, Mention, Span
from engine.data.sentence import Sentence
from engine.data.source import Source

_DEFAULT_FIELDS = "eid-etype-head-other"
_WRITTEN_FIELDS = "eid-etype-head-identity"
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
# The last two name entities by numbers that new mentions would not keep.
_ANNOTATION = ("Entity=", "Bridge=", "SplitAnte=")
_RESERVED = re.compile(r"[-(),|%=\s]")


def read_corefud(source: Source) -> Iterator[Document]:
    """A document begins at `# newdoc`. `# global.Entity` names the fields of a mention from there on."""
    fields = _DEFAULT_FIELDS
    for sentences in group_documents(source):
        fields = sentences[0].comment("global.Entity") or fields
        yield _document(source, sentences, fields.split("-"))


def group_documents(source: Source) -> Iterator[list[Sentence]]:
    sentences: list[Sentence] = []
    for sentence in read_conllu(source):
        if sentences and _starts_document(sentence):
            yield sentences
            sentences = []
        sentences.append(sentence)
    if sentences:
        yield sentences


def _starts_document(sentence: Sentence) -> bool:
    return any(line.startswith(("# newdoc", "#newdoc")) for _, line in sentence.other_lines)


def _document(source: Source, sentences: list[Sentence], fields: list[str]) -> Document:
    def read_label(text: str) -> Label:
        if "-" not in text:
            return text, "", "", ""
        named = dict(zip(fields, text.split("-"), strict=False))
        entity = named.get("eid") or named.get("GRP") or text.partition("-")[0]
        return (
            entity,
            unquote(named.get("etype") or named.get("entity", "")),
            unquote(named.get("identity", "")),
            named.get("head", ""),
        )

    reader = BracketReader(source, read_label)
    words: list[str] = []
    for sentence in sentences:
        # Each row is (words before it, words in it, its last column).
        rows = [(before, 0, _empty_node_misc(line)) for before, line in sentence.other_lines]
        rows += [(before, 1, row[MISC]) for before, row in enumerate(sentence.rows)]
        rows.sort(key=lambda row: row[:2])
        for line, (before, width, misc) in enumerate(rows, sentence.line):
            if "Entity=" in misc and (found := _ENTITY.search(misc)):
                reader.add(found[1], (len(words) + before, len(words) + before + width), line)
        words += sentence.words
    document = Document(sentences[0].comment("newdoc id") or "", sentences, reader.mentions(words))
    empty_nodes = _empty_nodes(document)
    for span, place in reader.stated_heads().items():
        for word in _nodes(span, empty_nodes)[place - 1 : place]:
            if word is not None:
                document.heads[span] = word
    return document


def _empty_nodes(document: Document) -> Counter[int]:
    """How many empty nodes stand just before each word."""
    return Counter(
        offset + before
        for offset, sentence in zip(document.offsets, document.sentences, strict=False)
        for before, line in sentence.other_lines
        if line[0] != "#" and "." in line.partition("\t")[0]
    )


def _nodes(span: Span, empty_nodes: Counter[int]) -> Sequence[int | None]:
    """The words of a span, with None for each empty node among them. A head's place counts both."""
    if not empty_nodes:
        return range(*span)
    nodes: list[int | None] = [span[0]]
    for word in range(span[0] + 1, span[1]):
        nodes += [None] * empty_nodes[word] + [word]
    return nodes


def _empty_node_misc(line: str) -> str:
    return "" if line.startswith("#") else line.rpartition("\t")[2]


def with_heads(document: Document, mentions: Sequence[Mention], parsed: Document) -> Document:
    """The document with the heads of new mentions: by its own trees, or where it has none by the parser's."""
    return replace(document, heads=_heads(parsed, mentions, _heads(document, mentions, {})))


def _heads(document: Document, mentions: Sequence[Mention], known: dict[Span, int]) -> dict[Span, int]:
    """The known heads, and those of other mentions that a tree covers.

    A mention's head is its first word whose own head is outside it, punctuation last.
    """
    spans = [span for mention in mentions if (span := mention.span) not in known]
    if not spans:
        return known
    tags = [tag for sentence in document.sentences for tag in sentence.column(UPOS)]
    above: list[int | None] = []
    for sentence in document.sentences:
        before = len(above) - 1
        above += [_head_word(head, before) for head in sentence.column(HEAD)]
    heads = known.copy()
    for span in spans:
        inside = range(*span)
        if tops := [word for word in inside if (head := above[word]) is not None and head not in inside]:
            heads[span] = next((word for word in tops if tags[word] != "PUNCT"), tops[0])
    return heads


def _head_word(head: str, before: int) -> int | None:
    """Counted through the document, for a sentence that follows word `before`. The root is -1."""
    if not head.isdecimal():
        return None
    return -1 if head == "0" else before + int(head)


class CorefudWriter:
    """Writes the documents of one file. CorefUD's entity ids hold for the whole file, so no two share one."""

    def __init__(self) -> None:
        self._sentences = ConlluWriter()
        self._entities: set[str] = set()
        self._documents = 0

    def written(self, document: Document, mentions: Sequence[Mention]) -> str:
        """The document with these mentions in place of its own, and all else as it was."""
        return "".join(self.pieces(document, mentions))

    def pieces(self, document: Document, mentions: Sequence[Mention]) -> Iterator[str]:
        """`written`, a sentence at a time."""
        self._documents += 1
        heads, empty_nodes = _heads(document, mentions, document.heads), _empty_nodes(document)

        def opening(mention: Mention) -> str:
            place = _nodes(mention.span, empty_nodes).index(heads.get(mention.span, mention.start)) + 1
            details = map(_escaped, (mention.type, str(place), mention.identity))
            return "-".join([mention.entity, *details]).rstrip("-")

        brackets = iter(write_brackets(self._renamed(mentions), len(document.words), opening))
        for number, sentence in enumerate(document.sentences):
            column = [_with_brackets(misc, next(brackets)) for misc in sentence.column(MISC)]
            lines = _other_lines(sentence)
            if not number:
                lines = _with_document_header(lines, document.name)
            yield self._sentences.written(sentence.with_column(MISC, column).with_other_lines(lines))

    def _renamed(self, mentions: Sequence[Mention]) -> list[Mention]:
        """If an earlier document has any of these ids, they all get this one's number: d2.7."""
        names = {mention.entity: _escaped(mention.entity) for mention in mentions}
        while not self._entities.isdisjoint(names.values()):
            names = {entity: f"d{self._documents}.{name}" for entity, name in names.items()}
        self._entities.update(names.values())
        return [mention._replace(entity=names[mention.entity]) for mention in mentions]


def write_corefud(document: Document, mentions: Sequence[Mention]) -> str:
    """A file of one document."""
    return CorefudWriter().written(document, mentions)


@lru_cache(1024)
def _escaped(field: str) -> str:
    return _RESERVED.sub(lambda found: quote(found[0]).replace("-", "%2D"), field)


def _with_brackets(misc: str, brackets: str) -> str:
    if misc == "_":
        return f"Entity={brackets}" if brackets else misc
    kept = [one for one in misc.split("|") if one != "_" and not one.startswith(_ANNOTATION)]
    return "|".join([f"Entity={brackets}", *kept] if brackets else kept) or "_"


def _other_lines(sentence: Sentence) -> list[tuple[int, str]]:
    """Its comments and empty nodes, less their coreference."""
    lines = []
    for before, line in sentence.other_lines:
        if misc := _empty_node_misc(line):
            lines.append((before, line.removesuffix(misc) + _with_brackets(misc, "")))
        elif not line.lstrip("# ").startswith("global.Entity"):
            lines.append((before, line))
    return lines


def _with_document_header(lines: list[tuple[int, str]], name: str) -> list[tuple[int, str]]:
    """The comments of a document's first sentence, opening with `# newdoc` and `# global.Entity`."""
    opening = [line for line in lines if line[1].lstrip("# ").startswith("newdoc")]
    rest = [line for line in lines if line not in opening]
    opening = opening or [(0, f"# newdoc id = {name}" if name else "# newdoc")]
    return [*opening, (0, f"# global.Entity = {_WRITTEN_FIELDS}"), *rest]
