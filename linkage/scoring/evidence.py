"""Every piece of evidence: its name, how it is said to people, and which way it can push."""

from typing import NamedTuple

Evidence = dict[str, float]


class Kind(NamedTuple):
    """`direction` is 1 where more can only favour a link, -1 where it can only oppose one, and 0 for context.

    `neutral` stands in when a side lacks the field, and lies between what right and wrong candidates get. Trees that
    could see the gap would learn which of the training lists have the field, which says nothing about another list.
    """

    group: str
    direction: int
    meaning: str
    neutral: float = 0.0


QUICK = {
    "title_cosine": Kind("title", 1, "Shared words, weighted by rarity"),
    "title_letters": Kind("title", 1, "Shared runs of four letters"),
    "title_order": Kind("title", 1, "Agreement letter by letter"),
    "title_within": Kind("title", 1, "One title lies within the other"),
    "title_word_pairs": Kind("title", 1, "Shared pairs of neighbouring words"),
    "record_words_in_titles": Kind("title", 1, "Share of the record's title found in the study's titles"),
    "record_words_found": Kind("title", 1, "Share of the record's title found anywhere in the study"),
    "study_words_found": Kind("title", 1, "Share of the study's title found anywhere in the record"),
    "all_study_words_found": Kind("title", 1, "Share of both the study's titles found in the record"),
    "shared_weight": Kind("title", 1, "Total rarity of the shared words"),
    "rarest_shared": Kind("title", 1, "Rarity of the rarest shared word"),
    "rarest_only_in_record": Kind("title", -1, "Rarity of the rarest word that only the record has"),
    "rarest_only_in_study": Kind("title", -1, "Rarity of the rarest word that only the study has"),
    "weight_only_in_record": Kind("title", -1, "Total rarity of the words that only the record has"),
    "rarest_swapped": Kind("title", -1, "Each title has a rare word that the other side lacks"),
    "words_unshared": Kind("title", -1, "Logarithm of the number of words that only one title has"),
    "title_weight": Kind("title", 0, "How much the record's title says"),
    "treatments_shared": Kind("treatments", 1, "Treatments in the record's title that the study has"),
    "treatments_only_in_record": Kind("treatments", -1, "Treatments in the record's title that the study lacks"),
    "treatments_only_in_study": Kind("treatments", -1, "Treatments in the study's titles that the record lacks"),
    "treatments_swapped": Kind("treatments", -1, "Each title has a treatment that the other side lacks"),
    "record_arms_found": Kind("treatments", 1, "Share of the record's interventions that the study has", 0.5),
    "study_arms_found": Kind("treatments", 1, "Share of the study's interventions that the record has", 0.5),
    "diseases_only_in_record": Kind("conditions", -1, "Diseases in the record's title that the study lacks"),
    "diseases_only_in_study": Kind("conditions", -1, "Diseases in the study's titles that the record lacks"),
    "diseases_swapped": Kind("conditions", -1, "Each title has a disease that the other side lacks"),
    "record_conditions_found": Kind("conditions", 1, "Share of the record's conditions that the study has", 0.6),
    "study_conditions_found": Kind("conditions", 1, "Share of the study's conditions that the record has", 0.6),
    "name_shared": Kind("acronym", 1, "Rarity of an acronym that both have"),
    "name_only_in_record": Kind("acronym", -1, "The record has an acronym that the study lacks"),
    "names_differ": Kind("acronym", -1, "Both have acronyms, and they differ"),
    "sequel_differs": Kind("acronym", -1, "The same acronym with another number, or another cohort or part"),
    "identifier_shared": Kind("identifier", 1, "A shared identifier; less, the more studies have it"),
    "identifier_quoted": Kind("identifier", 1, "A number in a title that the other side has too"),
    "identifier_differs": Kind("identifier", -1, "Numbers of one series that differ"),
    "phase_agrees": Kind("phase", 1, "1 for the same phase, 0 for overlapping ones, -1 for another", 0.1),
    "title_phase_differs": Kind("phase", -1, "The titles name different phases"),
    "clinical_contrasts": Kind("contrast", -1, "Opposed words, such as adjuvant and neoadjuvant"),
    "clinical_one_sided": Kind("contrast", -1, "Settings that the record's title names and the study's do not"),
    "design_contrasts": Kind("contrast", -1, "Opposed designs, such as open-label and double-blind"),
    "offshoot_differs": Kind("contrast", -1, "Only one is an extension, sub-study, pilot or expanded access"),
    "numbers_agree": Kind("contrast", 1, "Shared less unshared numbers in the titles"),
    "numbers_swapped": Kind("contrast", -1, "Each title has a number that the other lacks"),
    "sponsor_agrees": Kind("sponsor", 1, "Likeness of the sponsors' names", 0.6),
    "years_apart": Kind("start date", -1, "Years between the start dates", 0.6),
    "same_start": Kind("start date", 1, "The start dates are within six weeks"),
    "same_enrollment": Kind("enrolment", 1, "The enrolments are equal; less, if the number is round"),
    "enrollment_apart": Kind("enrolment", -1, "Logarithm of the ratio of enrolments", 0.3),
    "cosine_lead": Kind("rivals", 1, "Lead over the best other candidate in shared words"),
    "letters_lead": Kind("rivals", 1, "Lead over the best other candidate in shared letters"),
    "found_lead": Kind("rivals", 1, "Lead over the best other candidate in the record's words found"),
    "lead_over_fifth": Kind("rivals", 1, "Lead in shared words over the fifth candidate"),
    "rare_among_rivals": Kind("rivals", 1, "The record's words that this study has and few rivals do"),
}
READ = {
    "title_score": Kind("title", 1, "The reranker's judgement of the titles"),
    "title_score_lead": Kind("rivals", 1, "Lead over the best other candidate by the reranker"),
    "meaning": Kind("title", 1, "Cosine of the titles' sentence vectors"),
    "meaning_lead": Kind("rivals", 1, "Lead over the best other candidate in that cosine"),
    "record_words_in_text": Kind("summary", 1, "Share of the record's title found in all the study's text", 0.85),
    "rarest_absent_from_text": Kind(
        "summary", -1, "Rarity of the rarest title word that all the study's text lacks", 0.3
    ),
    "record_lists_in_text": Kind("summary", 1, "Share of the record's conditions and treatments in that text", 0.6),
    "study_words_in_text": Kind("summary", 1, "Share of the study's titles found in all the record's text", 0.8),
    "criteria_score": Kind("criteria", 1, "Agreement of the criteria, item by item", 0.5),
    "outcome_score": Kind("outcomes", 1, "Agreement of the aligned outcomes", 0.3),
}
# Shown to people, but no model was trained on them.
SHOWN = {
    "investigator_agrees": Kind("investigator", 1, "The record's investigator is one of the study's officials"),
    "site_listed": Kind("site", 1, "The institution is among the study's sites"),
}
KINDS = QUICK | READ | SHOWN
