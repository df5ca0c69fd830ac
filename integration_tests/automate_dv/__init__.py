"""AutomateDV's own behaviour cases, run against vaultdbt and compared by business key.

The cases are those of AutomateDV v0.10.3 (Apache-2.0, (c) Business Thinking Ltd.). They are read in place,
and the tests skip without them.

    published.py      reads a case as deliveries and expected rows
    shapes.py         says what a migrating user would model, and how to read the result
    replay.py         loads all cases together, and collects both sides
    comparison.py     holds both sides of one expectation
    differences.yml   the rules by which vaultdbt differs on purpose, each with its cases
    rules.py          what each of those rules does to AutomateDV's expected rows
"""
