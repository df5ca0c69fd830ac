# The rules by which vaultdbt's result differs from what AutomateDV's cases expect. Every other case agrees.
# The assignment of cases to rules is model-labelled, and the tests check it: rules.py has a function for each
# rule, and a case must agree once all of its rules are applied, in this order, and not with one of them left out.

partial_key_is_kept:
  rule: >-
    A row that has some of its keys is loaded: a missing part of a hub's key is NULL, and a missing hub of a link
    is the zero key. AutomateDV drops the row.
  cases: [HUB-COMP-PK-07, LNK-03, LNK-14, SAT-COMP-PK-03, MAS-1CD-CP-03, MAS-2CD-CP-03, TLK-06]

missing_child_key_is_kept:
  rule: >-
    A multi-active set holds every row of its key, and needs no child key to tell them apart. AutomateDV drops the
    rows whose child key is NULL.
  cases: [MAS-1CD-B-07, MAS-1CD-07, MAS-1CD-CP-03, MAS-2CD-B-05, MAS-2CD-I-09, MAS-2CD-05, MAS-2CD-09, MAS-2CD-CP-03]

missing_partner_is_the_zero_key:
  rule: >-
    A row with its driving key but without a partner relates that key to the zero key, which ends the relationship
    before it. AutomateDV drops the row, and the former partner stays.
  cases: [EFF-09, EFF-MUL-09]

contradicting_rows_are_refused:
  rule: >-
    Different rows for one key and load date are refused, unless the model says how to order or choose them.
    AutomateDV loads them, and its satellite may then hold two versions for one instant.
  cases: [SAT-LL-E-06, SAT-LL-E-10, SAT-LL-N-05~2, SAT-LL-N-09, SAT-LL-N-10, SAT-COMP-PK-03, SAT-ID-IM-10,
          PIT-GR-09, PIT-GR-10, PIT-GR-11, PIT-GR-15, PIT-2SB-01, PIT-2SB-02, PIT-2SB-03, PIT-2SB-04,
          PIT-2SI-01, PIT-2SI-02, PIT-2SI-03, PIT-2SI-04]

one_partner_at_a_time:
  rule: >-
    A driving key has at most one open relationship, so several partners at one load date are refused. AutomateDV
    opens them all. In EFF-COMP-PK-01 one of the two partners has a zero key, and AutomateDV drops that row.
  cases: [EFF-AUB-03, EFF-AUI-09, EFF-AUI-10, EFF-COMP-PK-01, BRG-05]

second_payload_is_refused:
  rule: >-
    Another payload for a key of a non-historized link is refused. The link's rows are the same as AutomateDV's,
    which ignores the later payload without a word.
  cases: [TLK-09, TLK-INC-02, TLK-INC-03, TLK-INC-06, TLK-INC-07]

pit_begins_at_first_load:
  rule: >-
    A PIT has rows for a key from its first load date on. AutomateDV also writes rows, pointing at ghosts, for dates
    before the key was known.
  cases: [PIT-04, PIT-GR-06, PIT-GR-09, PIT-GR-10, PIT-GR-11,
          PIT-1SB-01, PIT-1SB-02, PIT-1SB-05, PIT-1SB-06, PIT-1SB-07, PIT-1SB-10, PIT-1SB-12, PIT-1SB-15, PIT-1SB-16,
          PIT-1SI-01, PIT-1SI-02, PIT-1SI-03, PIT-1SI-04, PIT-1SI-05,
          PIT-2SB-01, PIT-2SB-02, PIT-2SB-03, PIT-2SB-04, PIT-2SI-01, PIT-2SI-02, PIT-2SI-03, PIT-2SI-04]

bridge_keeps_every_anchor:
  rule: >-
    A bridge keeps an anchor key that has no open relationship, with zero keys for its steps. AutomateDV leaves
    it out.
  cases: [BRG-06, BRG-2L-05, BRG-2L-06, BRG-3L-05, BRG-3L-06, BRG-3L-07]

bridge_holds_only_keys:
  rule: A bridge holds keys and dates only. AutomateDV can copy other columns into it.
  cases: [BRG-1L-06]
