-- Each study in the shape of the API's version 2, with the fields that trial-link keeps.
SELECT nct_id, to_json({protocolSection: {
    identificationModule: {
        nctId: nct_id, briefTitle: brief_title, officialTitle: official_title, acronym: acronym,
        organization: {fullName: source}, secondaryIdInfos: [{id: one} FOR one IN identifiers]
    },
    statusModule: {overallStatus: status, startDateStruct: {date: start_date}, completionDateStruct: {date: completion_date}},
    sponsorCollaboratorsModule: {leadSponsor: {name: sponsor}, collaborators: [{name: one} FOR one IN collaborators]},
    descriptionModule: {briefSummary: summary},
    conditionsModule: {conditions: conditions, keywords: keywords},
    designModule: {studyType: study_type, phases: string_split(coalesce(phase, 'NA'), '/'), enrollmentInfo: {count: enrollment}},
    armsInterventionsModule: {
        armGroups: [{label: one} FOR one IN arms],
        interventions: [
            {name: one, otherNames: [other.name FOR other IN other_names IF other.intervention = one]} FOR one IN interventions
        ]
    },
    outcomesModule: {
        primaryOutcomes: [
            {measure: one.measure, timeFrame: one.time_frame, description: one.description} FOR one IN outcomes IF one.role = 'primary'
        ],
        secondaryOutcomes: [
            {measure: one.measure, timeFrame: one.time_frame, description: one.description} FOR one IN outcomes IF one.role <> 'primary'
        ]
    },
    eligibilityModule: {eligibilityCriteria: criteria, sex: sex},
    contactsLocationsModule: {
        overallOfficials: [{name: one} FOR one IN officials],
        locations: [{facility: one.name, city: one.city, status: one.status} FOR one IN places]
    },
    referencesModule: {"references": [{pmid: one[6:], type: 'RESULT'} FOR one IN publications IF one LIKE 'PMID:%']}
}})::VARCHAR FROM studies
