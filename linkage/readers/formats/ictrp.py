"""WHO ICTRP's XML."""

import logging
from collections.abc import Iterator

from lxml.etree import _Element as Element

from linkage.readers.formats.elements import ROOT, elements, texts
from linkage.readers.formats.export import Export

log = logging.getLogger(__name__)

_ROOT = "Trials_downloaded_from_ICTRP"
_TAGS = """TrialID Scientific_title Public_title Acronym Secondary_ID Primary_sponsor Recruitment_Status Phase
    Date_enrollement Target_size Condition Intervention Inclusion_Criteria Exclusion_Criteria Primary_outcome
    Secondary_outcome Countries Source_Register web_address Date_registration""".split()


def _trials(text: str) -> Iterator[Element]:
    if text.rstrip().endswith("</Trial>"):
        log.warning("The file lacks its closing tag, as some of ICTRP's exports do. Check that it has all your trials.")
        text += f"</{_ROOT}>"
    return elements(text, "Trial")


FORMAT = Export(
    name="WHO ICTRP XML",
    mark=ROOT + _ROOT,
    entries=_trials,
    values=texts,
    fields={tag.replace("_", " "): tag for tag in _TAGS},
)
