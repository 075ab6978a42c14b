"""Seeded queries over a world. The shape and the constants each have a seed, so that plans get reused."""

from random import Random

import pyoxigraph as ox

from tests.differential.worlds import CLASSES, EX, GRAPHS, LINKS, VALUES, XSD, natural

PROLOGUE = f"PREFIX : <{EX}> PREFIX xsd: <{XSD}>\n"
_NUMBERS = ("int", "decimal", "double")


class QueryMaker:
    def __init__(self, world, shape, constants):
        self._world = world
        self._random, self._constants = Random(shape), Random(constants)
        self._choice = self._random.choice
        self._types = {}
        nodes = {
            str(x) for quad in world.quads for x in (quad.subject, quad.object) if isinstance(x, ox.NamedNode)
        }
        self._iris = [
            *sorted(x for x in nodes if not x.startswith(f"<{EX}C")),
            f"<{EX}e/007>",
            f"<{EX}e/5%25%2fx>",
        ]

    def _chance(self, probability):
        return self._random.random() < probability

    def _constant(self, type):
        if type not in VALUES:
            return self._constants.choice(self._iris)
        return str(natural(self._constants.choice(VALUES[type])))

    def _new(self, type):
        self._types[name := f"?v{len(self._types)}"] = type
        return name

    def _known(self, *types):
        names = [name for name, type in self._types.items() if type in types]
        return self._choice(names) if names else None

    def _variable(self, type, reuse):
        return (self._chance(reuse) and self._known(type)) or self._new(type)

    def _path(self, depth=0):
        forms = ["{0}", "^{0}", "{0}/{1}", "({0}|{1})", "{0}+", "{0}*", "{0}?", "!(:r0|:p0|:p1|:p2|a)"]
        if depth > 1 or self._chance(depth * 0.7):
            return f":{self._choice(LINKS)}"
        return "(" + self._choice(forms).format(self._path(depth + 1), self._path(depth + 1)) + ")"

    def _object(self, type):
        return self._constant(type) if self._chance(0.1) else self._variable(type, 0.1)

    def _graph(self, depth):
        name = self._new("any") if self._chance(0.6) else f":{self._choice(GRAPHS)}"
        return f"GRAPH {name} {self._group(depth + 1)}"

    def _triple(self):
        subject = self._constant("node") if self._chance(0.1) else self._variable("node", 0.9)
        roll = self._random.random()
        if roll < 0.12:
            return f"{subject} a {':' + self._choice(CLASSES) if self._chance(0.8) else self._new('any')} ."
        if roll < 0.16:
            return f"{subject} {self._new('any')} {self._new('any')} ."
        if roll < 0.45:
            link = self._path() if self._chance(0.2) else f":{self._choice(LINKS)}"
            return f"{subject} {link} {self._object('node')} ."
        predicate, type = self._choice(sorted(self._world.properties.items()))
        return f"{subject} :{predicate} {self._object(type)} ."

    def _operand(self, *types):
        return (self._chance(0.9) and self._known(*types, "any")) or self._constant(types[0])

    def _value(self, type, depth=0):
        """An expression that is mostly of this type."""
        if depth > 1 or self._chance(0.55):
            return (
                self._operand(*dict.fromkeys((type, *_NUMBERS))) if type in _NUMBERS else self._operand(type)
            )
        own, other = self._value(type, depth + 1), self._value(type, depth + 1)
        forms = [f"COALESCE({own}, {other})", f"IF({self._test(depth + 1)}, {own}, {other})"]
        if type in _NUMBERS:
            small = self._constants.choice(["0", "2", "4", "0.5"])
            forms += [
                f"({own} + {other})",
                f"({own} - {small})",
                f"({own} * {small})",
                f"({own} / {small})",
                f"(-{own})",
            ]
            forms += [
                f"{name}({own})"
                for name in ("ABS", "ROUND", "FLOOR", "CEIL", "xsd:integer", "xsd:double", "xsd:float")
            ]
            forms += [
                f"STRLEN({self._value('text', depth + 1)})",
                f"{self._choice(['YEAR', 'DAY'])}({self._operand('instant', 'date')})",
            ]
        if type == "text":
            forms += [
                f"CONCAT({own}, '-', {other})",
                f"UCASE({own})",
                f"LCASE({own})",
                f"SUBSTR({own}, 2)",
                f"LANG({own})",
            ]
            forms += [
                f"STR({self._operand('int', 'text', 'date', 'bool', 'decimal')})",
                f"STRBEFORE({own}, 'b')",
            ]
        return self._choice(forms)

    def _test(self, depth=0):
        name, type = self._choice(sorted(self._types.items()) or [("?none", "int")])
        type = self._choice(["int", "text", "node"]) if type == "any" or self._chance(0.05) else type
        value = name if self._chance(0.7) else self._value(type, depth + 1)
        operator = self._choice(
            ["=", "!="] if type in ("node", "bool") else ["=", "!=", "<", "<=", ">", ">="]
        )
        choices = ", ".join(self._constant(type) for _ in range(self._choice([1, 2, 6])))
        forms = [f"{value} {operator} {self._constant(type)}"] * 5 + [
            f"{value} {operator} {self._value(type, depth + 1)}"
        ] * 2
        forms += [
            f"BOUND({name})",
            f"!BOUND({name})",
            f"{value} IN ({choices})",
            f"{value} NOT IN ({choices})",
        ]
        forms += [
            f"{self._choice(['isIRI', 'isLiteral', 'isNumeric', 'isBlank'])}({name})",
            f"DATATYPE({name}) = xsd:integer",
        ]
        if type == "text":
            forms += [f"{x}({value}, {self._constant('text')})" for x in ("CONTAINS", "STRSTARTS", "STRENDS")]
            pattern = self._constants.choice(["a", "^a", "^.$", "b$", "^[a-c]+$", "a|7", "\\\\d"])
            flags = self._choice(["", ", 'i'"])
            forms += [f"REGEX({value}, '{pattern}'{flags})", f"LANGMATCHES(LANG({name}), 'en')"]
        if type == "node":
            forms += [
                f"STRENDS(STR({name}), '{self._constants.choice('137b')}')",
                f"sameTerm({name}, {self._operand('node')})",
            ]
        if depth < 2 and self._chance(0.25):
            one, other = self._test(depth + 1), self._test(depth + 1)
            forms = [f"({one}) && ({other})", f"({one}) || ({other})", f"!({one})"]
        if not depth and self._chance(0.15):
            forms = [f"{self._choice(['', 'NOT '])}EXISTS {self._hidden_group(2)}"]
        return self._choice(forms)

    def _hidden_group(self, depth):
        """A group whose new variables stay inside it."""
        before = set(self._types)
        group = self._group(depth)
        self._types.update(dict.fromkeys(self._types.keys() - before, "hidden"))
        return group

    def _values(self):
        names = list(
            dict.fromkeys(
                self._variable(self._choice(["node", "node", "int", "text"]), 0.9)
                for _ in range(self._choice([1, 1, 2]))
            )
        )
        rows = (
            " ".join("UNDEF" if self._chance(0.1) else self._constant(self._types[name]) for name in names)
            for _ in range(self._choice([1, 3, 8]))
        )
        return f"VALUES ({' '.join(names)}) {{ {' '.join(f'({row})' for row in rows)} }}"

    def _bind(self):
        type = self._choice(["int", "text", "bool", "node"])
        return f"BIND({self._test(1) if type == 'bool' else self._value(type)} AS {self._new(type)})"

    def _group(self, depth=0):
        parts = [self._triple() for _ in range(self._choice([1, 1, 2] if depth else [1, 2, 2, 3]))]
        extras = [
            *[lambda: f"FILTER({self._test(depth > 1)})"] * 4,
            *[lambda: f"OPTIONAL {self._group(depth + 1)}"] * 4,
            lambda: f"{self._group(depth + 1)} UNION {self._group(depth + 1)}",
            lambda: f"MINUS {self._hidden_group(depth + 1)}",
            lambda: f"{{ {self._select(depth + 1)} }}",
            self._values,
            self._bind,
            self._triple,
        ]
        if any(table.graph for table in self._world.tables):
            extras.append(lambda: self._graph(depth))
        count = self._choice([[0, 1, 1, 2, 2, 3], [0, 0, 1, 1], [0, 1], [0]][min(depth, 3)])
        return "{ " + " ".join([*parts, *(self._choice(extras)() for _ in range(count))]) + " }"

    def _aggregate(self, names):
        name, distinct = self._choice(names), self._choice(["", "", "DISTINCT "])
        number, text = self._known(*_NUMBERS) or name, self._known("text") or "'ab'"
        forms = [
            f"COUNT({distinct}*)",
            f"COUNT({distinct}{name})",
            f"SUM({distinct}{number})",
            f"AVG({distinct}{number})",
        ]
        forms += [f"{self._choice(['MIN', 'MAX'])}({name})"] * 2 + [f"SUM({self._value('int')})"]
        forms += [f"STRLEN(GROUP_CONCAT({distinct}{text}; SEPARATOR='; '))"]
        return self._choice(forms)

    def _select(self, depth=0):
        group = self._group(depth)
        names = [name for name, type in self._types.items() if type != "hidden" and f"{name} " in group] or [
            "?none"
        ]
        shown = self._random.sample(names, self._random.randint(1, min(4, len(names))))
        items, tail = list(shown), ""
        if self._chance(0.3):
            shown = shown[: self._choice([0, 1, 1, 2])]
            tail = f" GROUP BY {' '.join(shown)}" * bool(shown) + " HAVING (COUNT(*) > 1)" * self._chance(
                0.15
            )
            aggregates = [self._aggregate(names) for _ in range(self._choice([1, 2]))]
            named = {self._new("int"): aggregate for aggregate in aggregates}
            items, shown = [*shown, *(f"({x} AS {name})" for name, x in named.items())], [*shown, *named]
        # Blank nodes have no set order, so a slice of them would not be one answer.
        if self._chance(0.3) and not any(table.blank for table in self._world.tables):
            tail += " ORDER BY " + " ".join(self._choice([name, f"DESC({name})"]) for name in shown)
            tail += f" LIMIT {self._constants.randint(0, 5)}" * self._chance(
                0.7
            ) + f" OFFSET {self._constants.randint(0, 2)}" * self._chance(0.3)
        return f"SELECT {'DISTINCT ' * self._chance(0.25)}{' '.join(items)} {group}{tail}"

    def query(self):
        roll = self._random.random()
        if roll < 0.06:
            return f"{PROLOGUE}ASK {self._group()}"
        if roll < 0.12:
            group, names = self._group(), sorted(self._types) or ["?none"]
            return f"{PROLOGUE}CONSTRUCT {{ {self._choice(names)} :made {self._choice(names)} }} {group}"
        return PROLOGUE + self._select()
