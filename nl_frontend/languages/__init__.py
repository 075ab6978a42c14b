"""Questions in any language that has a folder here become plain English tokens, for one linker and ranker."""

from nl_frontend.languages.language import Language
from nl_frontend.languages.registry import Languages
from nl_frontend.languages.tokens import Period, Plain, Token
from nl_frontend.languages.vocabulary import Vocabulary

__all__ = ["Language", "Languages", "Period", "Plain", "Token", "Vocabulary"]
