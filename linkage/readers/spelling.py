"""Correcting the spelling of records' titles and spelling out their shorthand, unless they are in another language."""

from collections.abc import Mapping
from dataclasses import replace

from linkage.documents.record import Record, Repair
from linkage.readers.lists import RecordList
from linkage.readers.spelling_out import Writer
from linkage.text.language import has_english, is_foreign
from linkage.text.shorthand import Shorthand, shipped_shorthand
from linkage.text.spelling import Speller


def correct_spelling(listing: RecordList, studies_using: Mapping[str, int], own: Shorthand | None = None) -> RecordList:
    short_forms = [*shipped_shorthand().meanings, *(own.meanings if own else ())]
    speller, header = Speller(studies_using, short_forms), " + ".join(listing.mapping["title"])

    def is_not_english(title: str) -> bool:
        return is_foreign(title) or (not has_english(title) and speller.is_unknown(title))

    def corrected(record: Record) -> Record:
        if is_not_english(typed := record.document.title):
            return replace(record, is_foreign=all(map(is_not_english, record.document.titles)))
        title = speller.correct(typed)
        if title == typed:
            return record
        repair = Repair(header, "spelling", typed, title)
        return replace(record, document=replace(record.document, title=title), repairs=(*record.repairs, repair))

    writer = Writer(studies_using, own)
    return replace(listing, records=[writer.with_twin(corrected(one), header) for one in listing.records])
