"""One made-up study, as the API and as AACT write it."""

FIRST, SECOND, THIRD = "NCT97000013", "NCT97000026", "NCT97000039"
WHOLE = {
    "identificationModule": {
        "nctId": FIRST,
        "briefTitle": 'The "Tulip" study',
        "officialTitle": "Aspirin | placebo",
        "acronym": "TULIP",
        "organization": {"fullName": "Eastmere"},
        "orgStudyIdInfo": {"id": "EM-1"},
        "secondaryIdInfos": [{"id": "2020-001234-56"}],
        "nctIdAliases": ["NCT97000052"],
    },
    "statusModule": {"overallStatus": "RECRUITING", "startDateStruct": {"date": "2024-02"}},
    "sponsorCollaboratorsModule": {"leadSponsor": {"name": "Eastmere"}, "collaborators": [{"name": "Fenwick"}]},
    "descriptionModule": {"briefSummary": "One.\n\nTwo."},
    "conditionsModule": {"conditions": ["Gout"], "keywords": ["urate"]},
    "designModule": {"studyType": "INTERVENTIONAL", "phases": ["PHASE2", "PHASE3"], "enrollmentInfo": {"count": 40}},
    "armsInterventionsModule": {
        "interventions": [{"name": "Aspirin", "otherNames": ["ASA"]}],
        "armGroups": [{"label": "Low dose"}],
    },
    "outcomesModule": {"primaryOutcomes": [{"measure": "Pain", "timeFrame": "~1 week", "description": "Out of 10"}]},
    "eligibilityModule": {
        "eligibilityCriteria": "Inclusion Criteria:\n\n* Age \\> 18\n  * Adult",
        "sex": "FEMALE",
        "minimumAge": "6 Months",
        "maximumAge": "40 Years",
    },
    "contactsLocationsModule": {
        "overallOfficials": [{"name": "Study Director"}],
        "locations": [
            {
                "facility": "Clinic",
                "city": "Eastmere",
                "contacts": [
                    {"name": "Front Desk", "role": "CONTACT"},
                    {"name": "Site Lead", "role": "PRINCIPAL_INVESTIGATOR"},
                ],
            }
        ],
    },
    "referencesModule": {"references": [{"pmid": "123456", "type": "RESULT", "citation": "X. doi: 10.1000/abc."}]},
}
AS_AACT = {
    "studies": "brief_title|official_title|acronym|study_type|overall_status|phase|start_date|enrollment|source\n"
    'The Tulip study|"Aspirin | placebo"|TULIP|INTERVENTIONAL|RECRUITING|PHASE2/PHASE3|2024-02-29|40|Eastmere',
    "id_information": "id_source|id_value\nsecondary_id|2020-001234-56\norg_study_id|EM-1\nnct_alias|NCT97000052",
    "sponsors": "lead_or_collaborator|name\ncollaborator|Fenwick\nlead|Eastmere",
    "brief_summaries": "description\nOne.~Two.",
    "conditions": "name\nGout",
    "keywords": "name\nurate",
    "interventions": "id|name\n77|Aspirin",
    "intervention_other_names": "intervention_id|name\n77|ASA",
    "design_outcomes": "outcome_type|measure|time_frame|description\nprimary|Pain|~1 week|Out of 10",
    "eligibilities": "gender|minimum_age|maximum_age|criteria\n"
    'FEMALE|6 Months|40 Years|"Inclusion Criteria:~* Age \\> 18~ * Adult"',
    "overall_officials": "name\nStudy Director",
    "facilities": "id|name|city\n31|Clinic|Eastmere",
    "facility_investigators": "facility_id|name\n31|Site Lead",
    "design_groups": "title\nLow dose",
    "study_references": "pmid|reference_type|citation\n123456|RESULT|X. doi: 10.1000/abc.",
}


def bare(nct_id, title="A study", **more):
    return {"identificationModule": {"nctId": nct_id, "briefTitle": title, **more}}


def write_as_aact(folder):
    folder.mkdir()
    for name, text in AS_AACT.items():
        header, *rows = text.split("\n")
        (folder / f"{name}.txt").write_text("\n".join([f"nct_id|{header}", *(f"{FIRST}|{row}" for row in rows)]) + "\n")
    return folder
