from dataclasses import fields, is_dataclass, replace
from random import Random

import pytest

from mediator.errors import QueryError
from mediator.sparql.algebra import Select, Slot
from mediator.sparql.parser import parse
from mediator.sparql.shape import parse_shape, split, token_term
from mediator.sparql.syntax import lexer
from mediator.terms.term import Term
from tests.sparql.mutations import mutants, queries

BASE = "http://e/a/b"
LIFTED = ("IRIREF", "PNAME", "STRING", "LITERAL", "INTEGER", "NUMBER", "SIGNED")
INTEGER = "<http://www.w3.org/2001/XMLSchema#integer>"
STAND_INS = [
    *("<e:x>", "<../y#z>", "<>", r"<e:\u00e9>", ":", ":a.b", r":a\#", "ex:1", "xsd:integer", "rdf:nil"),
    *('""', "'#'", '"<a>"', "'''\n'a'''", r'"\u0022"', r'"\\u0022"', '"a"@en', "'b'@EN", '"a"^^xsd:string'),
    *("7", "007", "-7", "+7", f'"7"^^{INTEGER}', f'"x"^^{INTEGER}', ".5", "-.5", "1.5", "1e3", "-1.E-3"),
]


def filled(node, terms):
    if isinstance(node, Slot):
        return terms[node.index]
    if is_dataclass(node):
        values = {field.name: filled(getattr(node, field.name), terms) for field in fields(node)}
        if isinstance(node, Select):
            values |= {k: int(values[k].text) for k in ("limit", "offset") if isinstance(values[k], Term)}
        return replace(node, **values)
    return tuple(filled(item, terms) for item in node) if type(node) is tuple else node


def woven(skeleton, tokens):
    return "".join(piece + token for piece, token in zip(skeleton, [*tokens, ""], strict=True))


@pytest.mark.parametrize(
    "marked",
    [
        "PREFIX ⟨:⟩ ⟨<e:>⟩ SELECT * FROM ⟨:g⟩ { «:s» ⟨:p⟩ «'a'@en», «-1.5», («1») } LIMIT «10» OFFSET «5»",
        "ASK { GRAPH ⟨<g>⟩ { ?s1 a «<C>» } SERVICE ⟨<s>⟩ { _:b1 ⟨<p>⟩/⟨<q>⟩+ «'1'^^<t>» } } # 'a' <b> 1",
        "ASK { FILTER(⟨<f>⟩(«1») && MD5(?a) IN («'x'», «<i>») || ?a ⟨-1⟩ * «2» < - «3» || SHA256(true)) }",
        "ASK { VALUES (?a ?b) { («1» UNDEF) } } VALUES ?c { «<a>» ⟨'b'⟩ @en ⟨'c'⟩ ^^⟨<t>⟩ }",
        "SELECT (GROUP_CONCAT(?a + «1»; SEPARATOR=⟨','⟩) AS ?b) {}",
        "CONSTRUCT { «<s>» ⟨<p>⟩ «1» } { «<s>» ⟨<p>⟩ «1» }",
        "CONSTRUCT WHERE { «<s>» ⟨<p>⟩ «1» } LIMIT «1»",
        "DESCRIBE «<a>» ?b",
        r"ASK { ?\u⟨0061⟩ ⟨<p>⟩ ⟨1⟩ }",
    ],
)
def test_what_is_lifted_and_claimed(marked):
    """Double marks are around claimed tokens, and single marks around the others."""
    skeleton, tokens = split(text := marked.translate(dict.fromkeys(map(ord, "«»⟨⟩"))))
    _, claimed = parse_shape(text, BASE)
    assert woven(skeleton, [f"«{t}»" if i in claimed else f"⟨{t}⟩" for i, t in enumerate(tokens)]) == marked


def test_a_last_token_is_not_mistaken_for_none():
    assert split("ASK {} LIMIT ")[0] != split("ASK {} LIMIT 1")[0]


@pytest.mark.parametrize(
    "token", ["no:a", "<relative>", r'"\q"', r'"\uD800"', r"<e:\u003E>", "'a'^^no:a", ":a\xd7"]
)
def test_invalid_tokens(token):
    with pytest.raises(QueryError):
        token_term(token, {"": "e:"}, None)


def test_the_splitter_lexes_as_the_parser_does():
    for text in [*queries(), *mutants(Random(2), 3000)]:
        skeleton, tokens = split(text)
        assert woven(skeleton, tokens) == text
        assert tokens == [token for symbol, token, _ in lexer.tokens(text) if symbol in LIFTED], text


def test_queries_of_one_shape_have_one_algebra():
    random = Random(3)
    compared = 0
    for text in [*queries(), *mutants(random, 3000)]:
        try:
            shape, claimed = parse_shape(text, BASE)
        except QueryError:
            continue
        skeleton, tokens = split(text)

        def read(token, shape=shape):
            try:
                return token_term(token, dict(shape.prefixes), shape.base)
            except QueryError:
                return Term("invalid", "")

        assert filled(shape, {i: read(tokens[i]) for i in claimed}) == parse(text, BASE), text
        others = tokens.copy()
        for i in claimed:
            alike = [other for other in STAND_INS if read(other).kind == read(tokens[i]).kind]
            if skeleton[i].upper().rstrip().endswith(("LIMIT", "OFFSET")) or "#" in skeleton[i]:
                alike = [other for other in alike if other.isdigit()]
            others[i] = random.choice(alike or [tokens[i]])
        other = woven(skeleton, others)
        if claimed and split(other) == (skeleton, others):
            assert filled(shape, {i: read(others[i]) for i in claimed}) == parse(other, BASE), (text, other)
            compared += 1
    assert compared > 400
