"""The words that give the ledger's events their structure. Forgetting a run never blanks them.

A run may have printed any of them, and an event would no longer be read without it. Only words of
six or more characters are ever blanked, so shorter ones are not listed. Add a word when events
gain a field or a choice, and remove none: old ledgers still have it.
"""

_FIELDS = """
    audit_id authority carried claim_level competing_explanations environment event_id event_type
    evidence_refs finding_code finding_id first_recorded_at journey resolution sequence
    source_identity subject summary supersedes target_type trace_refs transaction_time valid_time
    valid_until visibility
"""
_CHOICES = """
    adjudication observation reproduction resolution retraction advisory_only private project public
    CONFIRMED HYPOTHESIS OBSERVATION REFUTED REPRODUCED accepted not_a_defect
"""
# Also the audits that are named after them.
_SUBJECT_KINDS = "finding forget outcome policy replay rescue review suggestion triage"
_OF_FORGETTING = "fingerprints preceded_by"
_OF_THE_LOOP = """
    action analyzer before config decision evidence examples hindsight is_new lapsed last_node
    pass_id report_id severity text_after text_before verdict versions
    approved medium regressed rejected rollback better not_enough_evidence
"""
_OF_TRIAGE = "brings commit_steps committed_at dependents breaks dismiss pull_request release"
_OF_MEMORY = """
    changes command commit exit_code message prompt search
    python darwin windows aarch64 x86_64
    against checks is_of_old_source reproduced sandbox bubblewrap current original
    blocked_replay changed_result incompatible_contract missing_artifact same_result stale_evidence
"""
_OF_RESCUE = "branch already_green environment_error limit_reached model_error not_fixed"

LEDGER_WORDS = frozenset(
    word
    for words in (
        *(_FIELDS, _CHOICES, _SUBJECT_KINDS),
        *(_OF_FORGETTING, _OF_THE_LOOP, _OF_TRIAGE, _OF_MEMORY, _OF_RESCUE),
    )
    for word in words.split()
)
