"""The steps of a mapping onto the user's ontology, in order."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mediator.modeling.align import Correspondence
from mediator.modeling.bootstrap.drafts import Drafter
from mediator.modeling.bootstrap.maps import TriplesMap
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.vocabulary import Vocabulary
from mediator.modeling.onto.attributes import choose_attributes
from mediator.modeling.onto.choice import Chooser
from mediator.modeling.onto.classes import choose_classes
from mediator.modeling.onto.identity import share_identities, with_shared
from mediator.modeling.onto.kinds import choose_subclasses
from mediator.modeling.onto.references import find_parts, find_references, is_pair
from mediator.modeling.onto.relations import choose_relations
from mediator.modeling.onto.target import Target
from mediator.modeling.onto.things import Study, Thing, read_things
from mediator.modeling.onto.views import selecting
from mediator.modeling.onto.wording import Wording
from mediator.modeling.onto.writing import Writer
from mediator.sources.inventory import Relation


class OntologyMapper:
    """`study` comes before the sources' own maps are drafted, as it can change their IRIs; `maps` after."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._target = Target(paths)

    @property
    def links(self) -> list[Correspondence]:
        """What was matched or proposed, apart from what the user has decided."""
        return self._study.chooser.links

    @property
    def warnings(self) -> list[str]:
        return list(self._study.chooser.unapplied())

    async def study(
        self,
        reader: Reader,
        vocabulary: Vocabulary,
        relations: Sequence[Relation],
        leaders: Mapping[Relation, Relation],
        earlier: Sequence[Correspondence],
    ) -> dict[Relation, Relation]:
        """Returns `leaders` with each table that shares the IRIs of a wider class's."""
        entities, things = self._target.entities, read_things(relations, vocabulary)
        wording = Wording(entities)
        wording.expect([*(x.name for x in things), *(x.label for x in vocabulary.attributes.values())])
        self._study = study = Study(self._target, wording, Chooser(entities, earlier), vocabulary, things)

        pairs, others = [x for x in things if is_pair(x)], [x for x in things if not is_pair(x)]
        choose_classes(study, others)
        await share_identities(study, reader)
        choose_attributes(study, others)
        await find_references(study, reader)
        choose_classes(study, [x for x in pairs if x.iri and not self._is_a_property(x)])
        choose_attributes(study, pairs)
        choose_attributes(study, find_parts(study))
        self._views = {x: selecting(reader, x.thing, x.attribute, x.value) for x in choose_subclasses(study)}
        return with_shared(study, leaders)

    def _is_a_property(self, pair: Thing) -> bool:
        ends = [edge.target.known_classes for edge in pair.edges]
        is_settled = self._study.chooser.wanted(pair.iri, "class")
        wording, name = self._study.wording, [pair.name]
        is_named = any(
            wording.likeness(name, x) > 0.95 for x in wording.nearest(name, self._target.relations)
        )
        return not is_settled and (is_named or (len(ends) == 2 and self._target.are_linked(*ends)))

    def maps(self, drafter: Drafter) -> list[TriplesMap]:
        return Writer(self._study, drafter).maps(self._views, choose_relations(self._study))
