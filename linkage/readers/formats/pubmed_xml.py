"""PubMed's XML, of articles and of books."""

from collections.abc import Iterable

from lxml.etree import _Element as Element

from linkage.readers.formats.elements import ROOT, elements, leaves, texts
from linkage.readers.formats.export import Export

_ENTRIES = ("PubmedArticle", "PubmedBookArticle")
# Other papers, the library's own dates, and the parts of names that the authors' field has whole.
_LEFT_OUT = "ReferenceList CommentsCorrectionsList History DateCompleted DateRevised LastName ForeName Initials".split()


def _values(paper: Element, path: str) -> Iterable[str]:
    """Of paths joined by " or ", the first that the paper has: a chapter's own title comes before its book's."""
    path = next((one for one in path.split(" or ") if paper.find(one) is not None), "none")
    if path.endswith("Author"):
        parts = ("LastName", "ForeName", "CollectiveName")
        return (", ".join(name for tag in parts for name in texts(one, tag)) for one in paper.iterfind(path))
    # A section's label, such as "MAIN OUTCOME MEASURES", may be all that announces what follows.
    labels = (one.get("Label") for one in paper.iterfind(path))
    return (f"{label}: {text}" if label else text for label, text in zip(labels, texts(paper, path), strict=True))


FORMAT = Export(
    name="PubMed XML",
    mark=ROOT + "PubmedArticle",
    entries=lambda text: elements(text, *_ENTRIES),
    originals=lambda text: (list(leaves(paper, _LEFT_OUT)) for paper in elements(text, *_ENTRIES)),
    values=_values,
    # The paths are exact, since the papers that one cites have the same tags.
    fields={
        "PMID": "*/PMID",
        "Title": "*/Article/ArticleTitle or BookDocument/ArticleTitle or BookDocument/Book/BookTitle",
        "Abstract": "*/Article/Abstract/AbstractText | BookDocument/Abstract/AbstractText",
        "Authors": "*/Article/AuthorList/Author or BookDocument/AuthorList/Author or */Book/AuthorList/Author",
        "Journal": "*/Article/Journal/Title | BookDocument/Book/BookTitle",
        "Published": ".//JournalIssue/PubDate/Year or .//JournalIssue/PubDate/MedlineDate or */Book/PubDate/Year",
        "Publication type": "*/Article/PublicationTypeList/PublicationType",
        "DOI": "*/ArticleIdList/ArticleId[@IdType='doi']",
        "Data banks": "*/Article/DataBankList/DataBank/AccessionNumberList/AccessionNumber",
        "Volume": "*/Article/Journal/JournalIssue/Volume",
        "Issue": "*/Article/Journal/JournalIssue/Issue",
        "Pages": "*/Article/Pagination/MedlinePgn",
    },
)
