"""Says in words what spoke for a link, and what against."""

from collections.abc import Mapping

_FOR = (
    ("ancestors match", 0.3, "parents match"),
    ("descendants match", 0.3, "children match"),
    ("properties match", 0.3, "properties match"),
    ("domains match", 0.6, "domains match"),
    ("ranges match", 0.6, "ranges match"),
    ("inverses match", 0.4, "inverses match"),
    ("usual difference", 0.4, "other links differ by the same words"),
)
_AGAINST = (
    ("ancestors differ", -0.7, "parents differ"),
    ("domains differ", -0.7, "domains differ"),
    ("ranges differ", -0.7, "ranges differ"),
    ("datatypes differ", -0.5, "datatypes differ"),
    ("numbers differ", -0.5, "numbers in the names differ"),
    ("lead, worse side", 0.15, "there is a rival candidate"),
)


def reason(features: Mapping[str, float], ours: str, theirs: str, objection: str = "") -> str:
    """`ours` and `theirs` are the two labels that are most alike."""
    grounds = [
        _names(features, ours, theirs),
        *(text for name, least, text in _FOR if features[name] > least),
    ]
    doubts = [text for name, most, text in _AGAINST if features[name] < most]
    if features["telling values"] > 0.2 or features["values"] > 0.5:
        grounds.append("values overlap")
    elif min(features["values' shapes"], features["values' sizes"]) > 0.7:
        grounds.append("values look alike")
    elif features["is filled"]:
        doubts.append("values differ")
    if objection:
        doubts.append(objection)
    return "; but ".join(", ".join(part) for part in (grounds, doubts) if part)


def _names(features: Mapping[str, float], ours: str, theirs: str) -> str:
    both = f"('{ours}')" if ours == theirs else f"('{ours}', '{theirs}')"
    if features["same name, main labels"]:
        return "same name"
    if features["same name"]:
        return f"same synonym {both}"
    if features["short form"] > 0.45:
        return f"short form {both}"
    if max(features["words"], features["meaning"]) > 0.5:
        return f"similar names {both}"
    return "unlike names"
