"""Terms of every kind, well-formed and not."""

from mediator.terms.term import iri, literal, tagged
from mediator.terms.vocabulary import LANG_STRING, XSD

_TEXTS = {
    "string": "|a|abc|B|ab c|é\U0001f46aß|a\nb|en|EN-gb|*|1|-07|1.50|1e3| 1|true|NaN|e:x|2020-02-29|P1D|"
    "2020-02-29T10:00:00Z|12:00:00|2020",
    "boolean": "true|false|1|maybe",
    "integer": "0|1|2|-3|007|9007199254740993|x",
    "int": "2",
    "byte": "1200",
    "decimal": "0|1|2.5|-2.5|0.1|1.50|-0.4|1234567.125",
    "float": "0|1|0.1|-2.5|16777216|3e38|NaN|-INF",
    "double": "0|-0|1|0.1|2.5|-2.5|-0.2|1e21|1e-7|9007199254740992|NaN|INF",
    "dateTime": "2020-02-29T10:00:00Z|2020-02-29T15:30:00+05:30|2020-02-29T10:00:00|2020-03-31T00:00:00.25|"
    "2019-12-31T24:00:00-08:00|-0044-03-15T12:00:00Z|12020-01-01T00:00:59.5Z|2021-02-29T00:00:00",
    "date": "2020-02-29|2020-02-29Z|2020-03-31-14:00|0000-01-01|2020-01-31",
    "time": "12:00:00|12:00:00Z|13:00:00+01:00|23:59:59.999|24:00:00",
    "gYear": "2020|2021Z|-0001",
    "gYearMonth": "2020-02|2020-03+01:00",
    "gMonthDay": "--02-29|--03-01",
    "gMonth": "--02|--12Z",
    "gDay": "---01|---31",
    "duration": "P1M|P30D|P1Y2M3DT4H5M6.5S|-P1D|PT0S|P",
    "dayTimeDuration": "P1D|PT24H|-PT1.5S|P40D",
    "yearMonthDuration": "P1Y|P12M|-P1M",
    "hexBinary": "0A|0B",
}
TERMS = [
    *(literal(text, XSD + name) for name, texts in _TEXTS.items() for text in texts.split("|")),
    *(tagged("a", "en"), tagged("abc", "en"), tagged("", "en"), tagged("b", "fr")),
    *(literal("a", "e:type"), iri("e:x"), iri("e:y"), iri(XSD + "date"), iri(LANG_STRING)),
]
