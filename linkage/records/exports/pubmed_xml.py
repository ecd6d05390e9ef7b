"""PubMed's XML, of articles and of books."""

from linkage.records.exports.elements import ROOT, elements, texts
from linkage.records.exports.export import Export

EXPORT = Export(
    name="PubMed XML",
    mark=ROOT + "PubmedArticle",
    entries=lambda text: elements(text, "PubmedArticle", "PubmedBookArticle"),
    values=texts,
    # The paths are exact, since the papers that one cites have the same tags.
    fields={
        "PMID": "*/PMID",
        "Title": "*/Article/ArticleTitle | BookDocument/ArticleTitle",
        "Abstract": "*/Article/Abstract/AbstractText | BookDocument/Abstract/AbstractText",
        "Authors": "*/Article/AuthorList/Author/LastName | */Article/AuthorList/Author/CollectiveName",
        "Journal": "*/Article/Journal/Title | BookDocument/Book/BookTitle",
        "Published": "*/Article/Journal/JournalIssue/PubDate/Year | */Article/Journal/JournalIssue/PubDate/MedlineDate",
        "DOI": "*/ArticleIdList/ArticleId[@IdType='doi']",
        "Data banks": "*/Article/DataBankList/DataBank/AccessionNumberList/AccessionNumber",
    },
)
